package dev.heddle.store.history;

import dev.heddle.cluster.id.ApplicationKey;
import dev.heddle.cluster.view.ApplicationStatus;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** An application's place in every list: by the time of its submission, and then by its id. Lists run from high to low. */
public record Position(long submittedMillis, ApplicationKey id) implements Comparable<Position> {
    /** Above every application. */
    public static final Position TOP = new Position(Long.MAX_VALUE, new ApplicationKey(0, 0));

    private static final Pattern TEXT = Pattern.compile("(\\d{1,18})-(.*)");

    public static Position of(ApplicationStatus status) {
        return new Position(status.stored().submittedMillis(), status.id());
    }

    public static Optional<Position> parse(String text) {
        Matcher match = TEXT.matcher(text);
        return match.matches()
                ? ApplicationKey.parse(match.group(2)).map(id -> new Position(Long.parseLong(match.group(1)), id))
                : Optional.empty();
    }

    @Override
    public int compareTo(Position other) {
        return submittedMillis != other.submittedMillis
                ? Long.compare(submittedMillis, other.submittedMillis)
                : id.compareTo(other.id);
    }

    @Override
    public String toString() {
        return submittedMillis + "-" + id;
    }
}
