package dev.heddle.sim.pack;

/** A policy, with the nodes that it fills. */
public interface Packer {
    /** Says whether the pod found a place. */
    boolean place(Pod pod);
}
