package dev.heddle.fleet.host;

import dev.heddle.fleet.FleetException;
import dev.heddle.fleet.script.Probe;
import java.time.Duration;
import java.time.Instant;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Asks a service how it is. One bad answer is no verdict. For one thread. */
final class HealthCheck {
    private static final Duration INTERVAL = Duration.ofSeconds(2);
    private static final int FAILURES_TO_BE_SICK = 3;

    private @Nullable Revision checked;
    private Instant due = Instant.EPOCH;
    private boolean hasPassed;
    private int failures;
    private String cause = "";

    /** Why the service is sick; empty if it is not. */
    String sickness(@Nullable Revision service, Instant now) {
        if (!Objects.equals(service, checked)) {
            checked = service;
            due = Instant.EPOCH;
            hasPassed = false;
            failures = 0;
        }
        if (service != null && !now.isBefore(due)) {
            due = now.plus(INTERVAL);
            cause = ask(service);
            hasPassed |= cause.isEmpty();
            failures = cause.isEmpty() ? 0 : Math.min(FAILURES_TO_BE_SICK, failures + 1);
        }
        return failures == FAILURES_TO_BE_SICK ? cause : "";
    }

    /** Whether the service has never passed, and has not yet failed often enough to be sick. */
    boolean isInDoubt() {
        return checked != null && !hasPassed && failures < FAILURES_TO_BE_SICK;
    }

    /** Asks once, and returns what is wrong, or nothing. */
    static String ask(Revision service) {
        try {
            Optional<Probe> probe = service.probes().health();
            return probe.isEmpty() || service.ask(probe.get()).isPresent() ? "" : "Nothing listens at fleet.health.";
        } catch (FleetException e) {
            return String.valueOf(e.getMessage());
        }
    }
}
