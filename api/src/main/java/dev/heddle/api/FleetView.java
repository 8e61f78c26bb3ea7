package dev.heddle.api;

import java.util.List;

/** The targets of a fleet. A text that does not apply is empty. */
public record FleetView(List<Target> targets) {
    public static final FleetView NONE = new FleetView(List.of());

    /**
     * One target.
     *
     * @param version the one that it is to run
     * @param size its machines, without those that are leaving
     * @param note how far a rollout has got, or why the target cannot be read
     * @param history newest first
     */
    public record Target(
            String target,
            String group,
            String version,
            int size,
            int ready,
            Health health,
            String note,
            List<Host> hosts,
            List<Event> history) {}

    public enum Health {
        HEALTHY,
        /** Some host is not ready, or runs another version. */
        DEGRADED,
        DEPLOYING,
        ROLLING_BACK,
        /** It has no machines, or no version. */
        EMPTY,
        UNKNOWN
    }

    public record Host(String id, String address, String version, State state, String note) {}

    public enum State {
        /** It has not reported yet. */
        STARTING,
        /** It has nothing to run. */
        IDLE,
        UPDATING,
        READY,
        UNHEALTHY,
        /** It could not start any version. */
        FAILED,
        /** It has stopped reporting. */
        SILENT,
        LEAVING
    }

    public record Event(long atMillis, String text) {}
}
