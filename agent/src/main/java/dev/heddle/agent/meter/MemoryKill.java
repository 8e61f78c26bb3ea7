package dev.heddle.agent.meter;

import dev.heddle.agent.container.Ending;
import java.util.Locale;
import org.apache.hadoop.yarn.api.records.ContainerExitStatus;

/** The words for a container that was killed for its memory. Spark looks for "N GB of N GB physical memory used". */
record MemoryKill(String cause, long usedBytes, long limitBytes, long peakBytes, String process) {
    private static final long MIB = 1 << 20;
    private static final long STEP = 128 * MIB;

    Ending ending() {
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
