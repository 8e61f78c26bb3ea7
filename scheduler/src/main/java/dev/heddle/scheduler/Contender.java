package dev.heddle.scheduler;

import dev.heddle.scheduler.index.RankedSet;
import dev.heddle.scheduler.queue.Ordering;
import dev.heddle.scheduler.queue.Tuning;
import dev.heddle.scheduler.resource.Resources;
import dev.heddle.scheduler.resource.Tally;
import org.jspecify.annotations.Nullable;

/**
 * Whatever competes for room in a partition: a queue, a user within a queue, or an application. Each stands in its
 * parent's ranking with the shapes that it could take now, and is absent while there are none.
 */
abstract sealed class Contender permits Account, Tenant, Seat {
    /** Shares that differ by less than this are equal. */
    static final double EPSILON = 1e-9;

    final Partition partition;
    final Conditions conditions;
    final long serial;
    final RankedSet.Entry<Contender> entry;
    final Tally used;

    /** What reservations will add to {@link #used}. */
    private final Tally promised;

    /** What preemption will take from it. */
    private final Tally forfeit;

    final Spell belowFairShare = new Spell();
    private final Spell passedOver = new Spell();

    /** Its dominant share of the partition. */
    double share;

    /** The dominant share that is due to it, given what everybody wants. Unknown, and so endless, until the next tick. */
    double entitlement = Double.POSITIVE_INFINITY;

    Contender(Partition partition, Conditions conditions) {
        this.partition = partition;
        this.conditions = conditions;
        serial = conditions.nextSerial();
        entry = new RankedSet.Entry<>(this, serial);
        used = new Tally(conditions.types);
        promised = new Tally(conditions.types);
        forfeit = new Tally(conditions.types);
    }

    abstract @Nullable Contender parent();

    /** Takes its present place in its parent's ranking. */
    abstract void rerank();

    void book(Resources amount, int sign) {
        used.add(amount, sign);
        measure();
    }

    final void measure() {
        share = used.dominantShareOf(partition.measure);
    }

    /** Books an amount here and above. */
    final void charge(Resources amount, int sign) {
        for (Contender at = this; at != null; at = at.parent()) {
            at.book(amount, sign);
            at.rerank();
        }
    }

    final void rerankUpward() {
        for (Contender at = this; at != null; at = at.parent()) {
            at.rerank();
        }
    }

    final void promise(Resources amount, int sign) {
        for (Contender at = this; at != null; at = at.parent()) {
            at.promised.add(amount, sign);
        }
    }

    final void forfeit(Resources amount, int sign) {
        for (Contender at = this; at != null; at = at.parent()) {
            at.forfeit.add(amount, sign);
        }
    }

    /** What it holds beside its victims. A reservation may come to nothing, and is no reason to take more from it. */
    final Resources kept() {
        return used.value().less(forfeit.value());
    }

    /** What it will hold once every reservation is filled and every victim is gone. */
    final Resources projected() {
        return Resources.generate(
                conditions.types.count(), type -> used.get(type) + promised.get(type) - forfeit.get(type));
    }

    final double projectedShare() {
        return promised.isNone() && forfeit.isNone() ? share : projected().dominantShareOf(partition.measure);
    }

    /** Its use as the given ordering measures it. */
    final double useUnder(Ordering ordering) {
        return ordering == Ordering.DRF ? share : used.memoryShareOf(partition.measure);
    }

    /** Whether somebody further back may go first, to keep a machine balanced. Asking starts the clock of its patience. */
    boolean yieldsForBalance() {
        Tuning.Packing packing = conditions.tuning().packing();
        passedOver.observe(share < packing.fairnessFloor() * entitlement, conditions.now);
        return !passedOver.hasLasted(packing.patience(), conditions.now);
    }

    final void entitle(double newEntitlement) {
        entitlement = newEntitlement;
        if (share >= conditions.tuning().packing().fairnessFloor() * entitlement) {
            passedOver.observe(false, conditions.now);
        }
    }
}
