package dev.heddle.cluster.id;

import java.util.Comparator;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A container's id. Its number is the manager's epoch, above a counter that each attempt starts at 1. */
public record ContainerKey(AttemptKey attempt, long number) implements Comparable<ContainerKey> {
    public static final int EPOCH_SHIFT = 40;

    private static final Comparator<ContainerKey> ORDER = Comparator.comparing(ContainerKey::application)
            .thenComparingInt(key -> key.attempt.number())
            .thenComparingLong(ContainerKey::number);

    private static final Pattern TEXT =
            Pattern.compile("container_(?:e(\\d{1,7})_)?(\\d{1,18})_(\\d{1,9})_(\\d{1,9})_(\\d{1,12})");

    public static Optional<ContainerKey> parse(String text) {
        Matcher match = TEXT.matcher(text);
        if (!match.matches()) {
            return Optional.empty();
        }
        long epoch = match.group(1) == null ? 0 : Long.parseLong(match.group(1));
        ApplicationKey application =
                new ApplicationKey(Long.parseLong(match.group(2)), Integer.parseInt(match.group(3)));
        return Optional.of(new ContainerKey(
                application.attempt(Integer.parseInt(match.group(4))),
                epoch << EPOCH_SHIFT | Long.parseLong(match.group(5))));
    }

    public ApplicationKey application() {
        return attempt.application();
    }

    public long epoch() {
        return number >>> EPOCH_SHIFT;
    }

    @Override
    public int compareTo(ContainerKey other) {
        return ORDER.compare(this, other);
    }

    @Override
    public String toString() {
        long epoch = epoch();
        return String.format(
                Locale.ROOT,
                "container_%s%d_%04d_%02d_%06d",
                epoch == 0 ? "" : String.format(Locale.ROOT, "e%02d_", epoch),
                application().clusterTimestamp(),
                application().number(),
                attempt.number(),
                number & ((1L << EPOCH_SHIFT) - 1));
    }
}
