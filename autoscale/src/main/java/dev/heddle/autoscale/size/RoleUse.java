package dev.heddle.autoscale.size;

import dev.heddle.scheduler.ask.Role;
import dev.heddle.scheduler.resource.Resources;

/**
 * What the containers of one role used in one run.
 *
 * @param asked the largest of their sizes
 * @param cutShort how many were killed for their memory, or gave way
 * @param cutAtMib the highest peak among those
 */
public record RoleUse(
        Role role,
        Resources asked,
        int containers,
        int cutShort,
        long cutAtMib,
        Spread memoryMib,
        Spread milliCores,
        Days days) {
    private static final double BEYOND_A_CUT = 1.5;

    /** The peak, unless it is that of a container that was cut short and would have gone on. */
    public long neededMib() {
        return memoryMib.peak() > cutAtMib ? memoryMib.peak() : Math.round(cutAtMib * BEYOND_A_CUT);
    }

    RoleUse withoutDays() {
        return new RoleUse(role, asked, containers, cutShort, cutAtMib, memoryMib, milliCores, Days.NONE);
    }
}
