package dev.heddle.yarn.queues;

import dev.heddle.scheduler.resource.ResourceTypes;
import dev.heddle.yarn.config.ConfigException;
import dev.heddle.yarn.config.Form;
import dev.heddle.yarn.config.Setting;
import dev.heddle.yarn.config.Settings;
import java.time.Duration;
import java.util.List;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.TreeSet;

/** The site's keys as {@link Field}s, so that a bad one is collected with the rest instead of being thrown. */
final class Keys {
    private final Settings settings;
    private final Problems problems;
    private final ResourceTypes types;
    private final NavigableSet<String> sorted;

    Keys(Settings settings, Problems problems) {
        this.settings = settings;
        this.problems = problems;
        this.types = settings.resourceTypes();
        this.sorted = new TreeSet<>(settings.keysUnder(""));
    }

    Problems problems() {
        return problems;
    }

    ResourceTypes types() {
        return types;
    }

    /** The key, if the site sets it, which is then honoured. */
    Optional<Field> find(String key) {
        if (!settings.isSet(key)) {
            return Optional.empty();
        }
        try {
            Setting<String> setting = settings.verbatim(key, "");
            return Optional.of(new Field(key, setting.value(), setting.location(), problems));
        } catch (ConfigException e) {
            e.problems().forEach(problems::add);
            return Optional.empty();
        }
    }

    /**
     * As {@link #find}, for a key that is not one of many: it is offered as the remedy for a misspelling even if unset.
     *
     * @param usual what the reference of settings gives as its default
     */
    Optional<Field> global(String key, Form form, Object usual) {
        settings.honourAs(key, form, usual);
        return find(key);
    }

    boolean flag(String key, boolean fallback) {
        return global(key, Form.FLAG, fallback)
                .map(field -> field.flag(fallback))
                .orElse(fallback);
    }

    int integer(String key, int fallback) {
        return global(key, Form.INTEGER, fallback).flatMap(Field::integer).orElse(fallback);
    }

    double fraction(String key, double fallback) {
        return global(key, Form.DECIMAL, fallback)
                .flatMap(field -> field.clamped(0, 1))
                .orElse(fallback);
    }

    Duration millis(String key, Duration fallback) {
        return global(key, Form.MILLIS, fallback).flatMap(Field::millis).orElse(fallback);
    }

    /** What follows {@code prefix} in each key that has it. */
    List<String> endingsOf(String prefix) {
        return sorted.subSet(prefix, prefix + Character.MAX_VALUE).stream()
                .map(key -> key.substring(prefix.length()))
                .toList();
    }
}
