package dev.heddle.fleet.orders;

import dev.heddle.fleet.bundle.Release;
import dev.heddle.fleet.config.Target;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What a host says of itself.
 *
 * @param serial of the orders that the activity answers
 * @param running the version that it has started; null for none
 * @param sickness why its health probe keeps failing; empty if it does not
 * @param failure the last version that it could not move to
 * @param note what it waits for, or what keeps it from reading its orders
 */
public record Report(
        long atMillis,
        String address,
        long serial,
        Activity activity,
        @Nullable Release running,
        String sickness,
        @Nullable Failure failure,
        String note) {
    /** A host reports at least this often. */
    public static final Duration INTERVAL = Duration.ofSeconds(10);

    public enum Activity {
        SETTLED,
        UPDATING,
        DRAINING,
        DRAINED
    }

    /** The release is null where the order was to run nothing. */
    public record Failure(@Nullable Release release, long attempt, String cause) {}

    public static String key(Target target, String host) {
        return "reports/" + target + "/" + host;
    }

    public Report at(long millis) {
        return new Report(millis, address, serial, activity, running, sickness, failure, note);
    }

    /** Why it could not move to this version in this attempt. */
    public Optional<String> failureOf(@Nullable Release release, long attempt) {
        return Optional.ofNullable(failure)
                .filter(last -> last.attempt() == attempt && Objects.equals(last.release(), release))
                .map(Failure::cause);
    }
}
