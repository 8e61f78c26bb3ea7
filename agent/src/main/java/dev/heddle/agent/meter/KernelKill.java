package dev.heddle.agent.meter;

import dev.heddle.agent.cgroups.Cgroup;
import dev.heddle.agent.container.Ending;
import dev.heddle.agent.container.Grant;
import dev.heddle.agent.tools.Tool;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.hadoop.yarn.api.records.ContainerExitStatus;

/** Works out whether the kernel has killed one of a container's processes for memory, and whose fault that was. */
public final class KernelKill {
    private static final Duration LOG_LIMIT = Duration.ofSeconds(5);

    /** What the kernel's log says: the process, and whether it was the container's own limit that was reached. */
    private record Line(String process, boolean ownLimit) {}

    private KernelKill() {}

    /**
     * How the container ends, if it has lost a process so.
     *
     * @param countIsLost whether the cgroup that would have counted the kill is gone, as an image's is at its end in version 1
     */
    public static Optional<Ending> of(Grant grant, Cgroup cgroup, boolean countIsLost) {
        boolean counted = cgroup.hasLostAProcessForMemory();
        Optional<Line> line = counted || countIsLost ? lineFor(grant.id().toString()) : Optional.empty();
        if (!counted && line.isEmpty()) {
            return Optional.empty();
        }
        String process = line.map(Line::process).orElse("one that the kernel's log does not name to the agent");
        long limit = grant.memoryBytes();

        boolean atFault = line.map(Line::ownLimit).orElseGet(cgroup::hasReachedItsMemoryLimit);
        return Optional.of(
                atFault
                        ? new MemoryKill(" by the kernel", limit, limit, limit, process).ending()
                        : new Ending(
                                ContainerExitStatus.PREEMPTED,
                                "Container preempted: its node ran out of memory, and the kernel killed its process %s."
                                        .formatted(process)));
    }

    private static Optional<Line> lineFor(String container) {
        try {
            return Pattern.compile(
                            "oom-kill:(.*),task_memcg=[^,]*/" + Pattern.quote(container) + "[^,]*,task=(.*),pid=(\\d+)")
                    .matcher(Tool.outputOf(List.of("dmesg", "--level=info", "--notime"), LOG_LIMIT))
                    .results()
                    .reduce((earlier, later) -> later)
                    .map(line -> new Line(
                            "%s (pid %s)".formatted(line.group(2), line.group(3)),
                            line.group(1).matches(".*oom_memcg=[^,]*/" + Pattern.quote(container) + ".*")));
        } catch (IOException noDmesg) {
            return Optional.empty();
        }
    }
}
