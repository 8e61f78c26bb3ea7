package dev.heddle.cluster.model;

import dev.heddle.cluster.id.ContainerKey;

/** How a container ended. The statuses are YARN's. */
public record Exit(ContainerKey container, int status, String diagnostics) {
    public static final int NEVER_LAUNCHED = -1000;
    public static final int ABORTED = -100;
    public static final int DISKS_FAILED = -101;
    public static final int PREEMPTED = -102;
    public static final int OVER_MEMORY = -104;
    public static final int KILLED_BY_MASTER = -105;
    public static final int KILLED_BY_MANAGER = -106;
    public static final int KILLED_AFTER_APPLICATION = -107;

    /** Whether a container that ended with this status never ran. */
    public static boolean isLaunchFailure(int status) {
        return status == NEVER_LAUNCHED || status == DISKS_FAILED;
    }

    /** Whether it went wrong, as opposed to ending well or being told to stop. */
    public boolean isFailure() {
        return status != 0
                && status != ABORTED
                && status != PREEMPTED
                && status != KILLED_BY_MASTER
                && status != KILLED_BY_MANAGER
                && status != KILLED_AFTER_APPLICATION;
    }
}
