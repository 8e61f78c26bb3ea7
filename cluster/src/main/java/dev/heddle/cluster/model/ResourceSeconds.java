package dev.heddle.cluster.model;

/** Granted resources, summed over time. */
public record ResourceSeconds(long mibSeconds, long coreSeconds, int preemptedContainers) {
    public static final ResourceSeconds NONE = new ResourceSeconds(0, 0, 0);
}
