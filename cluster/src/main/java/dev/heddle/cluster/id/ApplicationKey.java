package dev.heddle.cluster.id;

import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** An application's id. These records are named keys so that the edges can import YARN's id classes beside them. */
public record ApplicationKey(long clusterTimestamp, int number) implements Comparable<ApplicationKey> {
    private static final Pattern TEXT = Pattern.compile("application_(\\d{1,18})_(\\d{1,9})");

    public static Optional<ApplicationKey> parse(String text) {
        Matcher match = TEXT.matcher(text);
        return match.matches()
                ? Optional.of(new ApplicationKey(Long.parseLong(match.group(1)), Integer.parseInt(match.group(2))))
                : Optional.empty();
    }

    public AttemptKey attempt(int attempt) {
        return new AttemptKey(this, attempt);
    }

    @Override
    public int compareTo(ApplicationKey other) {
        return clusterTimestamp != other.clusterTimestamp
                ? Long.compare(clusterTimestamp, other.clusterTimestamp)
                : Integer.compare(number, other.number);
    }

    @Override
    public String toString() {
        return String.format(Locale.ROOT, "application_%d_%04d", clusterTimestamp, number);
    }
}
