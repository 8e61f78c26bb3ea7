package dev.heddle.yarn.security;

import dev.heddle.scheduler.queue.Governed;
import dev.heddle.yarn.config.Settings;

/**
 * What one user may take of the manager.
 *
 * @param calls a second, on the clients' port
 * @param masterCalls a second, from all of the user's masters together
 * @param requests a second, over HTTP
 * @param applications that have not ended
 * @param launchMib the size of their submissions together
 */
public record UserLimits(
        Governed<Integer> calls,
        Governed<Integer> masterCalls,
        Governed<Integer> requests,
        Governed<Integer> applications,
        Governed<Integer> launchMib) {
    private static final String PREFIX = "heddle.limits.user.";
    private static final int SHARE_OF_HEAP = 8;

    public static UserLimits read(Settings site) {
        return new UserLimits(
                limit(site, "calls-per-second", 10_000),
                limit(site, "master-calls-per-second", 100_000),
                limit(site, "http-requests-per-second", 1_000),
                limit(site, "applications", 25_000),
                limit(site, "submissions-mb", (int)
                        Math.min(Integer.MAX_VALUE, (Runtime.getRuntime().maxMemory() >> 20) / SHARE_OF_HEAP)));
    }

    private static Governed<Integer> limit(Settings site, String name, int usual) {
        return new Governed<>(site.integer(PREFIX + name, usual).atLeast(1).value(), PREFIX + name);
    }
}
