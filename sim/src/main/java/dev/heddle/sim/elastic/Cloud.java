package dev.heddle.sim.elastic;

import dev.heddle.autoscale.group.Bounds;
import dev.heddle.sim.replay.Setup;
import java.time.Duration;

/**
 * Where nodes come from. A node is paid for from the request until it has gone.
 *
 * @param start the cluster at first
 * @param startUp from the request until a node takes work
 */
public record Cloud(Setup start, Bounds bounds, Duration startUp) {}
