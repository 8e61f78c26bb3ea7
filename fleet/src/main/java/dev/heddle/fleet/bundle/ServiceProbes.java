package dev.heddle.fleet.bundle;

import dev.heddle.fleet.config.Values;
import dev.heddle.fleet.script.Probe;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;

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
    public static ServiceProbes read(Values values) {
        values.refuseUnknown("fleet.drain.", Set.of("by", "start", "busy", "cancel", "timeout")::contains);
        String by = values.text("fleet.drain.by").orElse("probes");
        if (!by.equals("probes") && !by.equals("manager")) {
            throw values.invalid("fleet.drain.by", "write manager or probes.");
        }
        return new ServiceProbes(
                by.equals("manager"),
                Probe.read(values, "fleet.drain.start"),
                Probe.read(values, "fleet.drain.busy"),
                Probe.read(values, "fleet.drain.cancel"),
                values.time("fleet.drain.timeout", Duration.ofHours(1)),
                Probe.read(values, "fleet.health"));
    }
}
