package dev.heddle.yarn.queues;

import dev.heddle.scheduler.queue.Access;
import dev.heddle.scheduler.queue.Governed;
import dev.heddle.yarn.config.Location;
import dev.heddle.yarn.config.Problem;
import dev.heddle.yarn.config.Spelling;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;

/**
 * One value in either kind of file. Its readers give nothing for a bad value, and record the problem.
 *
 * @param name as messages and reasons call it: a key, or an element and its queue
 * @param verbatim the value with its white space
 */
record Field(String name, String verbatim, Location location, Problems problems) {
    /** Files say "never" with the largest number that the writer could think of. */
    static final Duration NEVER = Duration.ofDays(36_500);

    String text() {
        return Spelling.trim(verbatim);
    }

    void error(String why) {
        problems.error(location, describe(why));
    }

    void warning(String why) {
        problems.warning(location, describe(why));
    }

    <T> Optional<T> refuse(String why) {
        error(why);
        return Optional.empty();
    }

    <T> Governed<T> governs(T value) {
        return new Governed<>(value, name);
    }

    private String describe(String why) {
        return name + " is " + Problem.quote(verbatim) + ": " + why;
    }

    Optional<Long> whole() {
        try {
            return Optional.of(Long.parseLong(text()));
        } catch (NumberFormatException e) {
            return refuse("not a whole number. Write digits only, with no unit or separator.");
        }
    }

    Optional<Long> wholeFrom(long min) {
        return whole().flatMap(
                        value -> value < min ? refuse("too small. Write " + min + " or more.") : Optional.of(value));
    }

    Optional<Integer> integer() {
        return whole().map(value -> (int) Math.max(Integer.MIN_VALUE, Math.min(Integer.MAX_VALUE, value)));
    }

    /** A limit on a number of applications or queues. */
    Optional<Governed<Integer>> limit() {
        return integer().map(value -> {
            if (value < 0) {
                warning("a negative limit admits nothing, as 0 does. For no limit, remove it.");
            }
            return governs(Math.max(0, value));
        });
    }

    Optional<Double> decimal() {
        try {
            double value = Double.parseDouble(text());
            return Double.isFinite(value) ? Optional.of(value) : refuse("not a finite number. Write one such as 0.5.");
        } catch (NumberFormatException e) {
            return refuse("not a number. Write one such as 0.5, with a point, and with no unit or % sign.");
        }
    }

    /** A number that is taken to the nearer end of its range, since stock accepts any. */
    Optional<Double> clamped(double min, double max) {
        return decimal().map(value -> {
            double within = Math.max(min, Math.min(max, value));
            if (value < min || value > max) {
                warning("out of range, so it counts as %s. Write a number from %s to %s."
                        .formatted(plain(within), plain(min), plain(max)));
            }
            return within;
        });
    }

    /** Stock takes any other word for {@code otherwise}. */
    boolean flag(boolean otherwise) {
        String word = text().toLowerCase(Locale.ROOT);
        if (word.equals("true") || word.equals("false")) {
            return word.equals("true");
        }
        warning("neither true nor false, so it counts as " + otherwise + ". Write one of the two.");
        return otherwise;
    }

    /** Nothing for a time that never comes: a negative or an enormous one. */
    Optional<Duration> seconds() {
        return whole().filter(value -> value >= 0 && value < NEVER.toSeconds()).map(Duration::ofSeconds);
    }

    Optional<Duration> millis() {
        return wholeFrom(0).map(value -> Duration.ofMillis(Math.min(value, NEVER.toMillis())));
    }

    /** One of {@code words}, in any case. */
    Optional<String> oneOf(List<String> words) {
        return words.stream()
                .filter(text()::equalsIgnoreCase)
                .findFirst()
                .or(() -> refuse("not understood. " + Problems.choose(text(), words)));
    }

    /** Users, a space, then groups. Who gets in is exactly as in stock, however surprising; the surprises get a warning. */
    Access access() {
        String[] parts = verbatim.replace('\u00A0', ' ').split(" ", 2);
        String users = parts[0];
        String groups = parts.length > 1 ? parts[1] : "";
        if (Spelling.trim(users).equals("*") || Spelling.trim(groups).equals("*")) {
            return Access.EVERYONE;
        }
        List<String> groupNames = Spelling.items(groups);
        boolean splitByAccident = users.endsWith(",") || (users.contains("\n") && users.isBlank());
        if (!groupNames.isEmpty() && (splitByAccident || groupNames.stream().anyMatch(group -> group.contains(" ")))) {
            warning("all after the first space is read as groups: " + Problem.quote(String.join(",", groupNames))
                    + ". Write \"user1,user2 group1,group2\" on one line, with only that space.");
        }
        return new Access(false, Set.copyOf(Spelling.items(users)), Set.copyOf(groupNames));
    }

    /** For messages: 90, not 90.0 or 90.00000000001. */
    static String plain(double number) {
        return BigDecimal.valueOf(Math.round(number * 1000), 3)
                .stripTrailingZeros()
                .toPlainString();
    }
}
