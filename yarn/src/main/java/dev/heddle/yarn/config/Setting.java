package dev.heddle.yarn.config;

import java.math.BigDecimal;
import java.time.Duration;
import java.util.function.Function;

/** One typed value that remembers its key, its text and where it was set, so that a refusal can point there. Immutable. */
public final class Setting<T> {
    private final String key;
    private final String text;
    private final Location location;
    private final boolean isSet;
    private final T value;
    private final Witness witness;

    Setting(String key, String text, Location location, boolean isSet, T value, Witness witness) {
        this.key = key;
        this.text = text;
        this.location = location;
        this.isSet = isSet;
        this.value = value;
        this.witness = witness;
    }

    public String key() {
        return key;
    }

    public T value() {
        return value;
    }

    /** The site's value, or else Heddle's own, for a key whose default in Hadoop does not suit Heddle. */
    public T orElse(T own) {
        witness.note(key, Witness.Fact.OWN_DEFAULT, own);
        return isSet ? value : own;
    }

    /** Whether the site's files set the key, as opposed to a default. */
    public boolean isSet() {
        witness.note(key, Witness.Fact.ABSENCE_COUNTS, true);
        return isSet;
    }

    /** Where the key is set, or else the file to set it in. */
    public Location location() {
        return location;
    }

    /** For messages: {@code key="text"}. */
    public String keyAndValue() {
        return key + "=" + Problem.quote(text) + (isSet ? "" : " (the default)");
    }

    /** The refusal of this value, to throw. {@code why} gives the cause and then the remedy. */
    public ConfigException invalid(String why) {
        return new ConfigException(location, keyAndValue() + ": " + why);
    }

    /** Refuses a number below {@code min}, or a time below {@code min} in the unit that the key is written in. */
    public Setting<T> atLeast(long min) {
        witness.note(key, Witness.Fact.LEAST, min);
        if (number().compareTo(BigDecimal.valueOf(min)) < 0) {
            throw invalid("too small. Set it to " + min + " or more.");
        }
        return this;
    }

    /** Refuses a number above {@code max}, or a time above {@code max} in the unit that the key is written in. */
    public Setting<T> atMost(long max) {
        witness.note(key, Witness.Fact.MOST, max);
        if (number().compareTo(BigDecimal.valueOf(max)) > 0) {
            throw invalid("too large. Set it to " + max + " or less.");
        }
        return this;
    }

    /** The same setting with its value converted. */
    public <R> Setting<R> map(Function<T, R> convert) {
        return new Setting<>(key, text, location, isSet, convert.apply(value), witness);
    }

    private BigDecimal number() {
        return value instanceof Duration
                ? BigDecimal.valueOf(Settings.wholeNumber(text))
                : new BigDecimal(String.valueOf(value));
    }
}
