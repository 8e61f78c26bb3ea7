package dev.heddle.console.pages;

import static java.util.stream.Collectors.joining;

import dev.heddle.api.Size;
import java.text.DecimalFormat;
import java.text.DecimalFormatSymbols;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Figures as people read them. */
public final class Show {
    private static final List<String> UNITS = List.of("MB", "GB", "TB", "PB");

    private Show() {}

    public static String memory(double megabytes) {
        int unit = megabytes < 1024 ? 0 : Math.min(UNITS.size() - 1, (int) (Math.log(megabytes) / Math.log(1024)));
        return number(megabytes / Math.pow(1024, unit)) + " " + UNITS.get(unit);
    }

    public static String cores(double cores) {
        return number(cores) + (cores == 1 ? " core" : " cores");
    }

    /** Nothing is a dash, where zeros would hide the figures that matter. */
    public static String size(@Nullable Size size) {
        return size == null || size.isNone()
                ? "\u2013"
                : memory((double) size.memoryMb()) + ", " + cores(size.cores())
                        + size.others().entrySet().stream()
                                .filter(type -> type.getValue() != 0)
                                .map(type -> ", " + type.getValue() + " " + type.getKey())
                                .collect(joining());
    }

    public static String number(double number) {
        return new DecimalFormat("#,##0.#", DecimalFormatSymbols.getInstance(Locale.ROOT)).format(number);
    }

    /** Until now, if it has no end. */
    public static String span(long startMillis, @Nullable Long endMillis) {
        Duration time = Duration.ofMillis(
                Math.max(0, Objects.requireNonNullElse(endMillis, System.currentTimeMillis()) - startMillis));
        if (time.toDays() > 0) {
            return "%d d %d h".formatted(time.toDays(), time.toHoursPart());
        } else if (time.toHours() > 0) {
            return "%d h %d min".formatted(time.toHours(), time.toMinutesPart());
        }
        return time.toMinutes() > 0
                ? "%d min %d s".formatted(time.toMinutes(), time.toSecondsPart())
                : time.toSeconds() + " s";
    }

    public static String instant(long millis) {
        return Instant.ofEpochSecond(millis / 1000).toString();
    }

    /** A length in a drawing. */
    public static String percent(double part, double whole) {
        return String.format(Locale.ROOT, "%.2f%%", whole <= 0 ? 0 : Math.min(100, Math.max(0, 100 * part / whole)));
    }

    public static String word(Object name) {
        String text = name.toString().replace('_', ' ');
        return text.charAt(0) + text.substring(1).toLowerCase(Locale.ROOT);
    }

    /** The style of a state, whosever it is. */
    public static String tone(Object state) {
        return switch (state.toString()) {
            case "SUCCEEDED", "FINISHED", "HEALTHY", "READY" -> "good";
            case "RUNNING", "DEPLOYING", "UPDATING" -> "busy";
            case "FAILED", "UNHEALTHY", "QUARANTINED", "LOST", "DEGRADED", "SILENT" -> "bad";
            case "ACCEPTED", "SCHEDULED", "ALLOCATED", "LAUNCHED", "GRANTED", "DRAINING", "ROLLING_BACK", "LEAVING" ->
                "wait";
            default -> "quiet";
        };
    }
}
