package dev.heddle.fleet.controller;

import dev.heddle.autoscale.group.Bounds;
import dev.heddle.fleet.config.Values;
import dev.heddle.fleet.provider.Provider;
import java.time.DateTimeException;
import java.time.DayOfWeek;
import java.time.Instant;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.EnumSet;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Other bounds for some hours of some days. Hours that pass midnight belong to the day on which they begin.
 *
 * @param to the same as {@code from} for a whole day
 */
record Schedule(Set<DayOfWeek> days, LocalTime from, LocalTime to, ZoneId zone, Bounds bounds) {

    private static final Pattern HOURS =
            Pattern.compile("([01]?\\d|2[0-3]):([0-5]\\d) ?- ?([01]?\\d|2[0-3]|24(?=:00)):([0-5]\\d)");

    /** The prefix ends in a dot. A bound that is not set stays as usual, or gives way to the one that is. */
    static Schedule read(Values values, String prefix, Bounds usual) {
        int max = values.integer(prefix + "max", -1, 0, Provider.MAX_MACHINES);
        int min = values.integer(
                prefix + "min",
                max < 0 ? usual.min() : Math.min(max, usual.min()),
                0,
                max < 0 ? Provider.MAX_MACHINES : max);
        Matcher hours =
                HOURS.matcher(values.text(prefix + "hours", "00:00-24:00").strip());
        if (!hours.matches()) {
            throw values.invalid(prefix + "hours", "write hours such as 08:00-18:00.");
        }
        try {
            return new Schedule(
                    days(values, prefix + "days"),
                    time(hours, 1),
                    time(hours, 3),
                    ZoneId.of(values.text(prefix + "zone", "UTC").strip()),
                    new Bounds(min, max < 0 ? Math.max(min, usual.max()) : max));
        } catch (DateTimeException e) {
            throw values.invalid(prefix + "zone", "name a time zone such as Europe/Paris.");
        }
    }

    boolean covers(Instant instant) {
        ZonedDateTime local = instant.atZone(zone);
        boolean hasBegun =
                days.contains(local.getDayOfWeek()) && !local.toLocalTime().isBefore(from);
        boolean beforeEnd = local.toLocalTime().isBefore(to);
        return from.isBefore(to)
                ? hasBegun && beforeEnd
                : hasBegun || (beforeEnd && days.contains(local.getDayOfWeek().minus(1)));
    }

    private static LocalTime time(Matcher hours, int group) {
        return LocalTime.of(Integer.parseInt(hours.group(group)) % 24, Integer.parseInt(hours.group(group + 1)));
    }

    private static Set<DayOfWeek> days(Values values, String key) {
        Set<DayOfWeek> days = EnumSet.noneOf(DayOfWeek.class);
        for (String range : values.text(key, "mon-sun").split(",", -1)) {
            String[] ends = range.split("-", 2);
            DayOfWeek last = day(ends[ends.length - 1], values, key);
            for (DayOfWeek day = day(ends[0], values, key); day != last; day = day.plus(1)) {
                days.add(day);
            }
            days.add(last);
        }
        return days;
    }

    private static DayOfWeek day(String text, Values values, String key) {
        String name = text.strip().toUpperCase(Locale.ROOT);
        return Stream.of(DayOfWeek.values())
                .filter(day -> name.length() >= 3 && day.name().startsWith(name))
                .findFirst()
                .orElseThrow(() -> values.invalid(key, "write days such as mon-fri or sat,sun."));
    }
}
