package dev.heddle.agent.memory;

import static java.util.Comparator.comparingLong;

import dev.heddle.agent.process.ContainerProcess.Usage;
import dev.heddle.agent.process.Machine;
import dev.heddle.yarn.config.Setting;
import dev.heddle.yarn.config.Settings;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.apache.hadoop.yarn.api.records.ContainerId;

/** When a container that is over its memory is killed. Virtual memory is never a reason. */
public enum MemoryPolicy {
    /** Only when the node runs short, and the furthest over first. */
    WHEN_SHORT,
    ALWAYS,
    NEVER;

    private static final String VIRTUAL_CHECK = "yarn.nodemanager.vmem-check-enabled";
    private static final long MIB = 1 << 20;

    /** Below a twentieth of its memory, or below this, a machine is close to the kernel's own, blind, killer. */
    private static final long MAX_RESERVE_BYTES = 2048 * MIB;

    /** One container at one moment. */
    record Sample(ContainerId id, long limitBytes, long peakBytes, Usage usage) {
        long excessBytes() {
            return usage.residentBytes() - limitBytes;
        }

        /** A fresh fork can double the figure for a moment, so it takes settled processes or twice the limit. */
        boolean isOver() {
            return usage.settledBytes() > limitBytes || usage.residentBytes() > 2 * limitBytes;
        }
    }

    public static MemoryPolicy read(Settings site) {
        // Many sites turn the virtual check off, and have their wish. One that turns it on is told that it does
        // nothing.
        if (!site.hadoop().getBoolean(VIRTUAL_CHECK, true)) {
            site.honour(VIRTUAL_CHECK);
        }
        Setting<Boolean> checked = site.flag("yarn.nodemanager.pmem-check-enabled", true);
        if (!checked.isSet()) {
            return WHEN_SHORT;
        }
        return checked.value() ? ALWAYS : NEVER;
    }

    /**
     * The containers to kill now.
     *
     * @param capacityBytes the memory that the node offers to containers
     */
    List<Sample> victims(List<Sample> samples, long capacityBytes, Machine machine) {
        long used = samples.stream()
                .mapToLong(sample -> sample.usage().residentBytes())
                .sum();
        long reserve = Math.min(machine.totalBytes() / 20, MAX_RESERVE_BYTES);
        long shortBy = switch (this) {
            case WHEN_SHORT -> Math.max(used - capacityBytes, reserve - machine.availableBytes());
            case ALWAYS -> Long.MAX_VALUE;
            case NEVER -> 0;
        };
        List<Sample> victims = new ArrayList<>();
        for (Sample sample : samples.stream()
                .filter(Sample::isOver)
                .sorted(comparingLong(Sample::excessBytes).reversed())
                .toList()) {
            if (shortBy > 0) {
                victims.add(sample);
                shortBy -= sample.usage().residentBytes();
            }
        }
        return victims;
    }

    /** Spark looks for "N GB of N GB physical memory used". */
    String explain(Sample victim) {
        long step = 128 * MIB;
        long enough = (victim.peakBytes() + victim.peakBytes() / 5 + step - 1) / step * step;
        return "The container was killed for its memory%s: %s of %s physical memory used. Its peak was %s, and its largest process was %s. Ask for %d MB or more."
                .formatted(
                        this == WHEN_SHORT ? ", because its node ran short" : "",
                        size(victim.usage().residentBytes()),
                        size(victim.limitBytes()),
                        size(victim.peakBytes()),
                        victim.usage().largest(),
                        enough / MIB);
    }

    private static String size(long bytes) {
        return bytes < 1024 * MIB ? bytes / MIB + " MB" : String.format(Locale.ROOT, "%.1f GB", bytes / (1024.0 * MIB));
    }
}
