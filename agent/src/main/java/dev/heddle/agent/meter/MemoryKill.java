package dev.heddle.agent.meter;

import dev.heddle.agent.cgroups.Cgroup;
import dev.heddle.agent.container.Ending;
import dev.heddle.agent.tools.Tool;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import org.apache.hadoop.yarn.api.records.ContainerExitStatus;

/** The words for a container that was killed for its memory. Spark looks for "N GB of N GB physical memory used". */
public record MemoryKill(String cause, long usedBytes, long limitBytes, long peakBytes, String process) {
    private static final long MIB = 1 << 20;
    private static final long STEP = 128 * MIB;

    /**
     * For a container of which the kernel has killed a process. Only the kernel's log says which, and the peak is the limit: what
     * it would have gone on to use is unknown.
     */
    public static MemoryKill byKernel(String container, Cgroup cgroup, long limitBytes) {
        long peak = Math.min(limitBytes, cgroup.peakBytes().orElse(limitBytes));
        return new MemoryKill(" by the kernel", peak, limitBytes, peak, victimIn(container));
    }

    private static String victimIn(String container) {
        try {
            return Pattern.compile("task_memcg=[^,]*/" + Pattern.quote(container) + "[^,]*,task=(.*),pid=(\\d+)")
                    .matcher(Tool.outputOf(List.of("dmesg", "--level=info", "--notime"), Duration.ofSeconds(5)))
                    .results()
                    .reduce((earlier, later) -> later)
                    .map(line -> "%s (pid %s)".formatted(line.group(1), line.group(2)))
                    .orElse("one that the kernel's log does not name to the agent");
        } catch (IOException e) {
            return "one that only the kernel's log names";
        }
    }

    public Ending ending() {
        long enough = (Math.max(peakBytes, limitBytes) * 6 / 5 + STEP - 1) / STEP * STEP;
        return new Ending(
                ContainerExitStatus.KILLED_EXCEEDED_PMEM,
                "The container was killed for its memory%s: %s of %s physical memory used. Its peak was %s, and its largest process was %s. Ask for %d MB or more."
                        .formatted(cause, size(usedBytes), size(limitBytes), size(peakBytes), process, enough / MIB));
    }

    static String size(long bytes) {
        return bytes < 1024 * MIB ? bytes / MIB + " MB" : String.format(Locale.ROOT, "%.1f GB", bytes / (1024.0 * MIB));
    }
}
