package dev.heddle.agent.meter;

import dev.heddle.agent.process.ContainerProcess;
import org.apache.hadoop.yarn.api.records.ContainerId;

/**
 * One container's memory at one moment.
 *
 * @param chargeBytes what the manager's books hold for it: its limit, or less if it is right-sized
 * @param wasRightSized whether that has ever been less
 */
record Sample(
        ContainerId id,
        boolean isMaster,
        long limitBytes,
        long chargeBytes,
        boolean wasRightSized,
        long peakBytes,
        long startedNanos,
        ContainerProcess.Usage usage) {
    /** A fresh fork can double the figure for a moment, so it takes settled processes or twice the size. */
    boolean isOver(long bytes) {
        return usage.settledBytes() > bytes || usage.residentBytes() > 2 * bytes;
    }
}
