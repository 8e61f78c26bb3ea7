package dev.heddle.cluster;

import dev.heddle.cluster.model.ContainerInfo;
import dev.heddle.cluster.model.ResourceSeconds;
import dev.heddle.scheduler.resource.Resources;

/** Sums an application's granted resources over time. */
final class Meter {
    private double mibMillis;
    private double milliCoreMillis;
    private ResourceSeconds.Preempted preempted;
    private long mib;
    private long milliCores;
    private long countedTo;

    Meter(ResourceSeconds start) {
        mibMillis = start.mibSeconds() * 1e3;
        milliCoreMillis = start.coreSeconds() * 1e6;
        preempted = start.preempted();
    }

    void add(Resources size, int sign, long now) {
        countTo(now);
        mib += sign * size.memoryMib();
        milliCores += sign * size.milliCores();
    }

    void countPreemption(ContainerInfo victim, long wallMillis) {
        preempted = preempted.and(victim, wallMillis);
    }

    ResourceSeconds read(long now) {
        countTo(now);
        return new ResourceSeconds((long) (mibMillis / 1e3), (long) (milliCoreMillis / 1e6), preempted);
    }

    private void countTo(long now) {
        mibMillis += (double) mib * (now - countedTo);
        milliCoreMillis += (double) milliCores * (now - countedTo);
        countedTo = now;
    }
}
