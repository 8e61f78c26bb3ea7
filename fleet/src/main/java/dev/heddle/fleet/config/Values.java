package dev.heddle.fleet.config;

import dev.heddle.fleet.FleetException;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Collections;
import java.util.Locale;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The values of one target, by their dotted keys. A reader that is given the wrong kind names the file and the line. */
public record Values(SortedMap<String, Value> all, Witness witness) {
    /** Is told how each key is read, so that the reference of settings can be made from the code that reads them. */
    public interface Witness {
        Witness NONE = (key, form, usual) -> {};
        String TEXT = "text";
        String REQUIRED = "required";

        /** {@code usual} is the default, or empty, or {@link #REQUIRED}. */
        void note(String key, String form, Object usual);
    }

    public static final Values NONE = new Values(new TreeMap<>());

    private static final Pattern TIME = Pattern.compile("(\\d{1,7}) ?(ms|s|m|h|d|)");

    public Values {
        all = Collections.unmodifiableSortedMap(new TreeMap<>(all));
    }

    public Values(SortedMap<String, Value> all) {
        this(all, Witness.NONE);
    }

    /** These, overridden key by key. */
    public Values under(Values deeper) {
        SortedMap<String, Value> merged = new TreeMap<>(all);
        merged.putAll(deeper.all);
        return new Values(merged, deeper.witness);
    }

    /** Empty for a key that is not set, or that a layer has blanked. */
    public Optional<String> text(String key) {
        witness.note(key, Witness.TEXT, "");
        return Optional.ofNullable(all.get(key)).map(Value::value).filter(text -> !text.isBlank());
    }

    public String text(String key, String otherwise) {
        witness.note(key, Witness.TEXT, otherwise);
        return text(key).orElse(otherwise);
    }

    /** The purpose says what to set it to. */
    public String required(String key, String purpose) {
        witness.note(key, Witness.TEXT, Witness.REQUIRED);
        return text(key)
                .orElseThrow(() -> new FleetException("No layer sets %s. Set it to %s.".formatted(key, purpose)));
    }

    public int integer(String key, int otherwise, int least, int most) {
        witness.note(key, "whole number", otherwise < least ? "" : otherwise);
        String text = text(key).map(String::strip).orElse(null);
        if (text == null) {
            return otherwise;
        }
        if (!text.matches("-?\\d{1,9}") || Integer.parseInt(text) < least || Integer.parseInt(text) > most) {
            throw invalid(key, "write a whole number from %d to %d.".formatted(least, most));
        }
        return Integer.parseInt(text);
    }

    /** A bare number is seconds. */
    public Duration time(String key, Duration otherwise) {
        witness.note(key, "time", otherwise);
        String text = text(key).orElse(null);
        if (text == null) {
            return otherwise;
        }
        Matcher time = TIME.matcher(text.strip().toLowerCase(Locale.ROOT));
        if (!time.matches()) {
            throw invalid(key, "write a time such as 500ms, 90s, 15m or 2h.");
        }
        return Duration.of(
                Long.parseLong(time.group(1)),
                switch (time.group(2)) {
                    case "ms" -> ChronoUnit.MILLIS;
                    case "m" -> ChronoUnit.MINUTES;
                    case "h" -> ChronoUnit.HOURS;
                    case "d" -> ChronoUnit.DAYS;
                    default -> ChronoUnit.SECONDS;
                });
    }

    /** The error for a value that cannot be used, with its place. */
    public FleetException invalid(String key, String problem) {
        Value value = all.get(key);
        return new FleetException(
                value == null
                        ? key + ": " + problem
                        : "%s: %s=%s: %s".formatted(value.place(), key, value.value(), problem));
    }
}
