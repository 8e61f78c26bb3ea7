package dev.heddle.cluster.model;

import dev.heddle.scheduler.resource.Resources;

/** Granted resources, summed over time. */
public record ResourceSeconds(long mibSeconds, long coreSeconds, Preempted preempted) {
    public static final ResourceSeconds NONE = new ResourceSeconds(0, 0, Preempted.NONE);

    /**
     * What was taken away: the containers, their sizes, and the work that was lost with them.
     *
     * @param masters how many of the containers were masters
     */
    public record Preempted(int containers, int masters, long mib, long cores, long mibSeconds, long coreSeconds) {
        public static final Preempted NONE = new Preempted(0, 0, 0, 0, 0, 0);

        public Preempted and(ContainerInfo victim, long wallMillis) {
            long seconds = Math.max(0, wallMillis - victim.createdMillis()) / 1000;
            long itsMib = victim.size().memoryMib();
            long itsCores = victim.size().milliCores() / Resources.WHOLE;
            return new Preempted(
                    containers + 1,
                    masters + (victim.master() ? 1 : 0),
                    mib + itsMib,
                    cores + itsCores,
                    mibSeconds + itsMib * seconds,
                    coreSeconds + itsCores * seconds);
        }
    }
}
