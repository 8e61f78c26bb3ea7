package dev.heddle.agent.meter;

import dev.heddle.agent.container.Ending;
import dev.heddle.agent.process.Machine;
import dev.heddle.yarn.config.Setting;
import dev.heddle.yarn.config.Settings;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.hadoop.yarn.api.records.ContainerExitStatus;
import org.apache.hadoop.yarn.api.records.ContainerId;

/**
 * When a container that is over its memory is killed. Virtual memory is never a reason. Whatever the policy, right-sized
 * containers give way when the node runs short, because it was the manager that put too many there.
 */
public enum MemoryPolicy {
    /** Only when the node runs short, and the furthest over first. */
    WHEN_SHORT,
    ALWAYS,
    NEVER;

    private static final String VIRTUAL_CHECK = "yarn.nodemanager.vmem-check-enabled";

    /** Below a twentieth of its memory, or below this, a machine is close to the kernel's own, blind, killer. */
    private static final long MAX_RESERVE_BYTES = 2048L << 20;

    /** Where cgroups enforce the limit, a container can be over it only after a decrease that the kernel refused. */
    public static MemoryPolicy read(Settings site, boolean enforcedByCgroups) {
        // Many sites turn the virtual check off, and have their wish.
        // One that turns it on is told that it does nothing.
        if (!site.hadoop().getBoolean(VIRTUAL_CHECK, true)) {
            site.honour(VIRTUAL_CHECK);
        }
        Setting<Boolean> checked = site.flag("yarn.nodemanager.pmem-check-enabled", true);
        if (enforcedByCgroups) {
            return ALWAYS;
        }
        return !checked.isSet() ? WHEN_SHORT : checked.value() ? ALWAYS : NEVER;
    }

    /**
     * The containers to end now, in order: those over their size, those over their charge, and the youngest that were right-sized.
     * The last are for when charges have risen, and add up to more than the node has.
     *
     * @param capacityBytes the memory that the node offers to containers
     */
    Map<ContainerId, Ending> victims(List<Sample> samples, long capacityBytes, Machine machine) {
        long beyondCapacity = samples.stream()
                        .mapToLong(sample -> sample.usage().residentBytes())
                        .sum()
                - capacityBytes;
        long shortBy = Math.max(
                beyondCapacity, Math.min(machine.totalBytes() / 20, MAX_RESERVE_BYTES) - machine.availableBytes());
        Comparator<Sample> mastersLast = Comparator.comparing(Sample::isMaster);
        Choice choice = new Choice();
        choice.take(
                samples.stream()
                        .filter(sample -> this != NEVER && sample.isOver(sample.limitBytes()))
                        .sorted(Comparator.comparingLong(
                                sample -> sample.limitBytes() - sample.usage().residentBytes())),
                this == ALWAYS ? Long.MAX_VALUE : shortBy,
                this::kill);
        choice.take(
                samples.stream()
                        .filter(sample ->
                                sample.chargeBytes() < sample.limitBytes() && sample.isOver(sample.chargeBytes()))
                        .sorted(mastersLast.thenComparingLong(
                                sample -> sample.chargeBytes() - sample.usage().residentBytes())),
                shortBy,
                MemoryPolicy::giveWay);
        choice.take(
                samples.stream()
                        .filter(Sample::wasRightSized)
                        .sorted(mastersLast.thenComparingLong(sample -> -sample.startedNanos())),
                samples.stream().mapToLong(Sample::chargeBytes).sum() > capacityBytes ? shortBy : 0,
                MemoryPolicy::giveWay);
        return choice.endings;
    }

    private static final class Choice {
        final Map<ContainerId, Ending> endings = new LinkedHashMap<>();
        long freed;

        void take(Stream<Sample> candidates, long untilFreed, Function<Sample, Ending> ending) {
            candidates.forEachOrdered(sample -> {
                if (freed < untilFreed && endings.putIfAbsent(sample.id(), ending.apply(sample)) == null) {
                    freed += sample.usage().residentBytes();
                }
            });
        }
    }

    private Ending kill(Sample victim) {
        return new MemoryKill(
                        this == WHEN_SHORT ? ", because its node ran short" : "",
                        victim.usage().residentBytes(),
                        victim.limitBytes(),
                        victim.peakBytes(),
                        victim.usage().largest())
                .ending();
    }

    private static Ending giveWay(Sample victim) {
        return new Ending(
                ContainerExitStatus.PREEMPTED,
                "Container preempted: its node ran short of memory. It was right-sized, with a charge of %s, and used %s. The estimate for its job now rises."
                        .formatted(
                                MemoryKill.size(victim.chargeBytes()),
                                MemoryKill.size(victim.usage().residentBytes())));
    }
}
