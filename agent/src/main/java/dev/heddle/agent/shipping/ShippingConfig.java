package dev.heddle.agent.shipping;

import dev.heddle.yarn.config.Settings;
import java.util.Optional;

/**
 * Where this node's shipped lines go.
 *
 * @param bytesPerSecond of logs read, for all containers together
 */
public record ShippingConfig(Topic topic, long bytesPerSecond) {
    /** Nothing, if the site names no broker. */
    public static Optional<ShippingConfig> read(Settings site) {
        long megabytes = site.integer("heddle.agent.logs.ship-mb-per-second", 10)
                .atLeast(1)
                .value();
        return Topic.read(site).map(topic -> new ShippingConfig(topic, megabytes << 20));
    }
}
