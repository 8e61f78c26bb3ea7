package dev.heddle.fleet.provider;

import java.util.List;
import java.util.Optional;

/**
 * The machines of one target's group, and no others. Every call is safe to repeat, so a caller that crashed simply lists
 * and acts again. A call that the cloud refuses throws {@code FleetException}, and may succeed later.
 */
public interface Provider {
    /** No group is larger. */
    int MAX_MACHINES = 10_000;

    /** Every machine that is not gone, in the order of their ids. A change may take a while to show. */
    List<Machine> list();

    /**
     * Asks for machines until this many are starting or running. It never removes one. It names a size, not a number to add,
     * so that a repeated call buys nothing more.
     */
    void growTo(int size);

    /**
     * Ends a machine without a replacement, or lets the cloud finish taking a {@code LEAVING} one. It does nothing for one that
     * is gone, or not of this group.
     */
    void remove(String id);

    /** Asks the cloud to wait longer for a {@code LEAVING} machine, where it can. For any other it does nothing. */
    void keepAlive(String id);

    /** Empty where the machines run {@code heddle fleet host}. */
    default Optional<Deployer> deployer() {
        return Optional.empty();
    }
}
