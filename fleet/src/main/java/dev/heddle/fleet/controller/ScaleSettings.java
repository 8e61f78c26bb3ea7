package dev.heddle.fleet.controller;

import dev.heddle.autoscale.group.Bounds;
import dev.heddle.fleet.config.Values;
import dev.heddle.fleet.provider.Provider;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A target's values under {@code fleet.scale}.
 *
 * @param interval between the controller's rounds
 * @param giveUpAfter how long a machine may be out of service before it is replaced
 */
record ScaleSettings(Bounds usual, List<Schedule> schedules, Duration interval, Duration giveUpAfter) {
    static final String PREFIX = "fleet.scale.";

    private static final Pattern OF_A_SCHEDULE = Pattern.compile("(schedule\\.[^.]+\\.).+");

    static ScaleSettings read(Values values) {
        values.required(PREFIX + "max", "the most machines that the controller may keep");
        int max = values.integer(PREFIX + "max", 0, 0, Provider.MAX_MACHINES);
        Bounds usual = new Bounds(values.integer(PREFIX + "min", Math.min(1, max), 0, max), max);
        Duration interval = values.time(PREFIX + "interval", Duration.ofSeconds(5));
        if (interval.toMillis() < 100 || interval.toSeconds() > 20) {
            throw values.invalid(
                    PREFIX + "interval", "write a time from 100ms to 20s. A lifecycle hook may end after 30s.");
        }
        return new ScaleSettings(
                usual,
                values.all().keySet().stream()
                        .filter(key ->
                                key.startsWith(PREFIX) && values.text(key).isPresent())
                        .map(key -> OF_A_SCHEDULE.matcher(key.substring(PREFIX.length())))
                        .filter(Matcher::matches)
                        .map(key -> PREFIX + key.group(1))
                        .distinct()
                        .map(prefix -> Schedule.read(values, prefix, usual))
                        .toList(),
                interval,
                values.time(PREFIX + "give-up-after", Duration.ofMinutes(15)));
    }

    /** Where schedules overlap, each bound is the higher. */
    Bounds bounds(Instant now) {
        return schedules.stream()
                .filter(schedule -> schedule.covers(now))
                .map(Schedule::bounds)
                .reduce((one, other) -> new Bounds(Math.max(one.min(), other.min()), Math.max(one.max(), other.max())))
                .orElse(usual);
    }
}
