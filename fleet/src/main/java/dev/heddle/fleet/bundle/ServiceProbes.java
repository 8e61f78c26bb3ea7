package dev.heddle.fleet.bundle;

import dev.heddle.fleet.config.Values;
import dev.heddle.fleet.script.Probe;
import java.time.Duration;
import java.util.Optional;

/**
 * How a service is drained, and asked about its health.
 *
 * @param byManager whether it is Heddle's agent, which the manager drains
 */
public record ServiceProbes(
        boolean byManager,
        Optional<Probe> start,
        Optional<Probe> busy,
        Optional<Probe> cancel,
        Duration timeout,
        Optional<Probe> health) {
    static final String TIMEOUT = "fleet.drain.timeout";

    public static ServiceProbes read(Values values) {
        String by = values.text("fleet.drain.by", "probes");
        if (!by.equals("probes") && !by.equals("manager")) {
            throw values.invalid("fleet.drain.by", "write manager or probes.");
        }
        return new ServiceProbes(
                by.equals("manager"),
                Probe.read(values, "fleet.drain.start"),
                Probe.read(values, "fleet.drain.busy"),
                Probe.read(values, "fleet.drain.cancel"),
                timeout(values),
                Probe.read(values, "fleet.health"));
    }

    static Duration timeout(Values values) {
        return values.time(TIMEOUT, Duration.ofHours(1));
    }
}
