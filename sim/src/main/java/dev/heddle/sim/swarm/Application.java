package dev.heddle.sim.swarm;

import java.time.Duration;

/**
 * A fake application, whose master is unmanaged.
 *
 * @param poll how long its master rests between allocate calls
 */
public record Application(String name, String user, String queue, Duration poll) {}
