package dev.heddle.scheduler;

import dev.heddle.scheduler.resource.Resources;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Placement in an elastic cluster. A node cannot leave until every application that has run there has ended, because it may
 * hold their shuffle files. So masters share nodes, and each application keeps to few: one that took every scrap of room as it
 * appeared would hold the whole cluster for as long as its slowest task runs.
 */
final class Gathering {
    /** Any application may use this many nodes, however little room they have. */
    private static final int FEW_NODES = 4;

    /** A large one may also use this part of the nodes that its containers would fill. */
    private static final double OF_NODES_FILLED = 0.5;

    /** Past that, it begins on another node only if this much of the node can be its own. */
    private static final double WORTHWHILE_ROOM = 0.5;

    /** An application that has had no room on its own nodes for this long takes any. */
    private static final long PATIENCE_MILLIS = 30_000;

    /** Whoever holds half a node leaves the last fifth of one to others, so that a small job need not wait for a machine. */
    private static final double LARGE_NODES = 0.5;

    private static final double SPARE_NODES = 0.2;

    /** Some applications do nothing until they have all that they asked for, so the spare room is not kept for ever. */
    private static final long SPARE_MILLIS = 300_000;

    private final Conditions conditions;

    Gathering(Conditions conditions) {
        this.conditions = conditions;
    }

    /** Gangs, constraints and GPUs have rules of their own for where they go, and a borrower has no say. */
    boolean governs(Ask ask, Partition partition) {
        return conditions.isElastic()
                && partition == ask.seat.partition
                && ask.constraint == null
                && ask.growth == null
                && (ask.master || ask.applicant.formation == null)
                && !ask.applicant.queue.spec.spread()
                && (conditions.gpu < 0 || partition.total().get(conditions.gpu) == 0);
    }

    /** Null also if there is room that the ask should not take yet. */
    @Nullable
    Machine find(Ask ask, Partition partition, Predicate<Machine> acceptable) {
        Seat seat = ask.seat;
        long waited = conditions.now - Math.max(ask.since, seat.lastAtHome);
        boolean takesSpare = isLarge(seat) && onlySpareIsLeft(ask.shape.size(), partition);
        if (takesSpare && waited < SPARE_MILLIS) {
            return null;
        }
        Footprint own = ask.master ? partition.mastersNodes : seat.footprint();
        Machine near = own.find(ask, acceptable);
        if (near != null) {
            seat.lastAtHome = takesSpare ? seat.lastAtHome : conditions.now;
            return near;
        }
        Machine emptiest = partition.index.find(ask.shape, true, acceptable);
        if (emptiest == null) {
            return null;
        }
        double perNode = (double) emptiest.capacity.holds(ask.shape.size());
        double worthwhile = perNode * WORTHWHILE_ROOM;
        if (ask.master || (ask.count() < worthwhile && own.size() < FEW_NODES)) {
            return partition.index.find(ask.shape, false, acceptable);
        }
        boolean widens =
                own.size() < FEW_NODES + OF_NODES_FILLED * ((double) ask.count() + ask.applicant.containers) / perNode
                        || (double) emptiest.offer().holds(ask.shape.size()) >= Math.min(worthwhile, ask.count())
                        || waited >= PATIENCE_MILLIS;
        return widens ? emptiest : null;
    }

    /** Takes note of a grant that has entered or left its machine. */
    void booked(Grant grant, int sign) {
        if (!conditions.isElastic()) {
            return;
        }
        Machine machine = grant.machine;
        if (sign > 0) {
            grant.seat.footprint().add(machine);
            if (grant.master) {
                machine.partition.mastersNodes.add(machine);
            }
        } else if (grant.master && machine.grants.stream().noneMatch(other -> other.master)) {
            machine.partition.mastersNodes.remove(machine);
        }
    }

    private static boolean isLarge(Seat seat) {
        return seat.share * seat.partition.index.size() >= LARGE_NODES;
    }

    private static boolean onlySpareIsLeft(Resources size, Partition partition) {
        return (double) partition.free().holds(size) * partition.index.size()
                <= SPARE_NODES * (double) partition.total().holds(size);
    }
}
