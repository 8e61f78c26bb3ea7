package dev.heddle.fleet.host;

import static java.util.Objects.requireNonNull;

import dev.heddle.fleet.FleetException;
import dev.heddle.fleet.bundle.ServiceProbes;
import java.io.IOException;
import java.time.Instant;
import org.apache.commons.lang3.StringUtils;

/** Drains the running service by its own probes. In doubt, the service is busy. For one thread. */
final class ServiceDrain {
    private final StateFile state;
    private boolean isTold;
    private String note = "";

    ServiceDrain(StateFile state) {
        this.state = state;
    }

    boolean hasBegun() {
        return state.get().drainingSinceMillis() != null;
    }

    /** What the drain waits for. */
    String note() {
        return hasBegun() ? note : "";
    }

    /** Tells the service to drain, until it has heard, and says whether it is idle. */
    boolean advance(Revision service, Instant now) throws IOException {
        if (!hasBegun()) {
            state.set(state.get().draining(now.toEpochMilli()));
            isTold = false;
        }
        try {
            if (!isTold) {
                service.probes().start().ifPresent(service::ask);
                isTold = true;
            }
            String answer = service.probes().busy().flatMap(service::ask).orElse("0");
            boolean isIdle = answer.equals("0") || answer.equalsIgnoreCase("false");
            note = isIdle ? "" : "fleet.drain.busy says '%s'".formatted(StringUtils.abbreviate(answer, 80));
            return isIdle;
        } catch (FleetException e) {
            note = String.valueOf(e.getMessage());
            return false;
        }
    }

    /** The same, but also true once the service's time to drain has passed. */
    boolean advanceUntilTimeout(Revision service, Instant now) throws IOException {
        return advance(service, now)
                || now.toEpochMilli() - requireNonNull(state.get().drainingSinceMillis())
                        >= service.probes().timeout().toMillis();
    }

    /** Returns false if the service cannot be told to take work again, so that it must be restarted. */
    boolean cancel(Revision service) throws IOException {
        try {
            ServiceProbes probes = service.probes();
            if (probes.start().isPresent()
                    && probes.cancel().flatMap(service::ask).isEmpty()) {
                return false;
            }
        } catch (FleetException e) {
            note = String.valueOf(e.getMessage());
            return false;
        }
        state.set(state.get().draining(null));
        return true;
    }
}
