package dev.heddle.sim.swarm;

import org.jspecify.annotations.Nullable;

/** A container that a master has been granted. It is shared with its node, in place of a call that starts it there. */
final class FakeContainer {
    static final int NOT_RUNNING = -1;

    /** Its id as the manager encoded it. */
    final byte[] id;

    final Footprint size;
    /** Null if it was released on arrival, as more than was needed. */
    final @Nullable Ask ask;
    /** Null unless it was started on one of this swarm's nodes. */
    @Nullable
    FakeNode node;
    /** Its place among those that its node runs. */
    int slot = NOT_RUNNING;
    /** Its master has given it back. */
    boolean released;
    /** The manager has freed its room, or may have, without waiting for its node's word. */
    boolean revoked;
    /** Its master has heard of its end, or has itself ended. */
    boolean forgotten;

    FakeContainer(byte[] id, Footprint size, @Nullable Ask ask) {
        this.id = id;
        this.size = size;
        this.ask = ask;
    }
}
