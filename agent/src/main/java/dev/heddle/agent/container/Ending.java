package dev.heddle.agent.container;

import java.util.OptionalInt;
import org.apache.hadoop.yarn.api.records.ContainerExitStatus;

/** Why a container ended. Engines decide from the status whether to count it against the job. */
public record Ending(int status, String diagnostics) {
    public static final Ending STOPPED_BY_MASTER =
            new Ending(ContainerExitStatus.KILLED_BY_APPMASTER, "The container was stopped by its master.");
    public static final Ending STOPPED_BY_MANAGER =
            new Ending(ContainerExitStatus.KILLED_BY_RESOURCEMANAGER, "The container was stopped by the manager.");
    static final Ending APPLICATION_ENDED = new Ending(
            ContainerExitStatus.KILLED_AFTER_APP_COMPLETION,
            "The container was stopped because its application had ended.");
    static final Ending AGENT_STOPPED = new Ending(
            ContainerExitStatus.ABORTED, "The container was stopped because its node's agent was shut down.");
    static final Ending MACHINE_RESTARTED =
            new Ending(ContainerExitStatus.ABORTED, "The container was lost because its machine restarted.");

    /** YARN's status for a container whose exit code could not be recovered. */
    private static final int LOST = 154;

    static Ending neverLaunched(boolean disksFailed, String why) {
        return new Ending(
                disksFailed ? ContainerExitStatus.DISKS_FAILED : ContainerExitStatus.INVALID,
                "The container was not launched: " + why + ".");
    }

    static Ending exited(OptionalInt code, String excerpt) {
        if (code.isEmpty()) {
            return new Ending(
                    LOST, "The container ended while no agent was watching, and left no exit code." + excerpt);
        }
        String meaning = switch (code.getAsInt()) {
            case 126 -> ", which means that its command could not be run";
            case 127 -> ", which means that its command was not found";
            case 134 -> ": it aborted (SIGABRT)";
            case 137 -> ": something other than the agent killed it (SIGKILL), perhaps the kernel, for memory";
            case 139 -> ": it crashed (SIGSEGV)";
            case 143 -> ": it was told to stop (SIGTERM)";
            default -> "";
        };
        return code.getAsInt() == 0
                ? new Ending(0, "")
                : new Ending(
                        code.getAsInt(), "The container exited with code " + code.getAsInt() + meaning + "." + excerpt);
    }
}
