package dev.heddle.store.history;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.heddle.cluster.model.Origin;
import dev.heddle.cluster.model.Submission;
import dev.heddle.cluster.view.ApplicationStatus;
import java.util.Locale;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.stream.Stream;

/** A property by which applications are chosen. The names and the values are part of history's format. */
public enum Facet {
    NAME(status -> Stream.of(submission(status).name())),
    /** Any link of its origin. */
    CAUSE(status -> submission(status).origin().chain().stream()
            .filter(cause -> cause.kind() != Origin.Kind.USER)
            .map(Origin.Cause::name)),
    USER(status -> Stream.of(submission(status).user())),
    /** The hour in which it ended, counted from the epoch. */
    HOUR(status -> Stream.of(String.valueOf(hourOf(status.stored().endedMillis())))),
    TAG(status -> submission(status).tags().stream()),
    /** The path of its queue, and of each one above that but the root. */
    QUEUE(status -> Stream.iterate(
            status.stored().queue(),
            path -> !path.isEmpty() && !path.equals("root"),
            path -> path.substring(0, Math.max(0, path.lastIndexOf('.'))))),
    TYPE(status -> Stream.of(submission(status).type())),
    VERDICT(status -> Stream.of(status.stored().verdict().name())),
    STATE(status -> Stream.of(status.state().name()));

    @SuppressWarnings("ImmutableEnumChecker") // Each is a pure function.
    private final Function<ApplicationStatus, Stream<String>> values;

    Facet(Function<ApplicationStatus, Stream<String>> values) {
        this.values = values;
    }

    Stream<String> of(ApplicationStatus status) {
        return values.apply(status).map(this::normal);
    }

    /** As in YARN, case does not count in types and tags. */
    String normal(String value) {
        return this == TYPE || this == TAG || this == CAUSE ? value.toLowerCase(Locale.ROOT) : value;
    }

    /** Stands for the value in the index, whatever its length. At 64 bits, two of a week's values do not collide. */
    long mark(String value) {
        return UUID.nameUUIDFromBytes((name() + " " + value).getBytes(UTF_8)).getMostSignificantBits();
    }

    static long hourOf(long millis) {
        return TimeUnit.MILLISECONDS.toHours(millis);
    }

    private static Submission submission(ApplicationStatus status) {
        return status.stored().submission();
    }
}
