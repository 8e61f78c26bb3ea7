package dev.heddle.scheduler;

import dev.heddle.scheduler.index.RankedSet;
import dev.heddle.scheduler.index.ShapeSet;
import dev.heddle.scheduler.queue.Amount;
import dev.heddle.scheduler.queue.Governed;
import dev.heddle.scheduler.queue.Ordering;
import dev.heddle.scheduler.queue.Share;
import dev.heddle.scheduler.resource.Resources;
import dev.heddle.scheduler.resource.Tally;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One queue's books in one partition, and the order in which it serves those below it. */
final class Account extends Contender {
    private static final Share NO_ACCESS =
            Share.EQUAL.withWeight(0).withMaximum(new Governed<>(Amount.NONE, "the queue's accessible node labels"));

    // A priority is an int, so it orders entries within each of these and never across them.
    private static final long BELOW_GUARANTEE = -(1L << 40);
    private static final long WEIGHTED = 0;
    private static final long WEIGHTLESS = 1L << 40;

    final Queue queue;
    final @Nullable Account above;

    /** Child accounts; or in a leaf, its tenants if it limits users, else its seats. */
    final RankedSet<Contender> ranking = new RankedSet<>();

    final Set<Seat> seats = new LinkedHashSet<>();

    /** The children that have seats below them. With many labels, that is few of them. */
    final Set<Account> busyChildren = new LinkedHashSet<>();

    final Tenancy tenancy = new Tenancy(this);

    /** The sizes of the masters that a leaf has admitted, placed or not. */
    final Tally masters;

    final Spell belowGuarantee = new Spell();
    private final ShapeSet wanted = new ShapeSet();

    /** In the whole subtree. */
    int seatCount;

    Resources guarantee = Resources.NONE;
    Resources maximum = Resources.NONE;
    Resources steadyShare = Resources.NONE;
    Resources fairShare = Resources.NONE;
    double weight = 1;

    /** The maximum for the types in which it is less than the parent's, and unlimited in the others; null if that is all. */
    @Nullable
    Resources ceiling;

    /** What it holds and waits for, up to its maximum, as of the last tick. */
    Resources demand = Resources.NONE;

    @Nullable
    QueueHold hold;

    private Resources guaranteedMemory = Resources.NONE;
    private boolean needy;

    /** Copied from the queue, since every grant reads them at every level. */
    Ordering ordering;

    private int priority;

    Account(Queue queue, Partition partition, @Nullable Account above, Conditions conditions) {
        super(partition, conditions);
        this.queue = queue;
        this.above = above;
        masters = new Tally(conditions.types);
        ordering = queue.spec.ordering();
    }

    @Override
    @Nullable
    Account parent() {
        return above;
    }

    Share terms() {
        Share terms = queue.spec.share(partition.name);
        return terms != null ? terms : above == null ? Share.EQUAL : NO_ACCESS;
    }

    List<Account> children() {
        return queue.children.values().stream().map(partition::account).toList();
    }

    Stream<Seat> seatsBelow() {
        return Stream.concat(seats.stream(), busyChildren.stream().flatMap(Account::seatsBelow));
    }

    /** Counts a seat that comes or goes, here and above. */
    void countSeat(int change) {
        seatCount += change;
        if (above != null) {
            if (seatCount == 0) {
                above.busyChildren.remove(this);
                queue.labelsInUse.remove(partition.name);
            } else {
                above.busyChildren.add(this);
                queue.labelsInUse.add(partition.name);
            }
            above.countSeat(change);
        }
    }

    double guaranteedShare() {
        return guarantee.dominantShareOf(partition.measure);
    }

    /** The shapes that it could take now. */
    ShapeSet wanted() {
        return wanted;
    }

    /** The child account or seat whose turn it is, among those that want one of these shapes. */
    @Nullable
    Contender first(ShapeSet shapes) {
        RankedSet.Entry<Contender> first = ranking.first(shapes);
        if (first == null) {
            return null;
        }
        return first.value() instanceof Tenant ? tenancy.first(first, shapes) : first.value();
    }

    /** Whether this account and those above it may hold {@code more} beside what they hold, or are projected to. */
    boolean hasRoomFor(Resources more, boolean projected) {
        for (Account at = this; at != null; at = at.above) {
            if (at.ceiling != null && !more.fitsIn(at.ceiling.less(projected ? at.projected() : at.used.value()))) {
                return false;
            }
        }
        return true;
    }

    /** Whether this account and those above it still have room for {@code promised}, which their projections already count. */
    boolean canKeepPromise(Resources promised) {
        for (Account at = this; at != null; at = at.above) {
            if (at.ceiling != null
                    && !promised.fitsIn(at.ceiling.less(at.projected().less(promised)))) {
                return false;
            }
        }
        return true;
    }

    @Override
    boolean yieldsForBalance() {
        return !needy && super.yieldsForBalance();
    }

    @Override
    void rerank() {
        tenancy.unblockThoseWithinLimit();
        wanted.set(ranking.shapes());
        if (ceiling != null) {
            keepWantedUnder(ceiling, Resources.NONE);
            if (hold != null) {
                boolean holdersFits = wanted.contains(hold.shape.number());
                keepWantedUnder(ceiling, hold.shape.size());
                wanted.addAll(holdersFits ? hold.shape.alone() : ShapeSet.NONE);
            }
        }
        if (above == null) {
            return;
        }
        Resources due = above.ordering == Ordering.DRF ? guarantee : guaranteedMemory;
        double ofGuarantee = due.isNone() ? 1 : used.dominantShareOf(due);
        needy = ofGuarantee < 1;
        long tier = (needy ? BELOW_GUARANTEE : weight > 0 ? WEIGHTED : WEIGHTLESS) - priority;
        double rank = needy ? ofGuarantee : useUnder(above.ordering) / (weight > 0 ? weight : 1);
        above.ranking.put(entry, tier, rank, serial, wanted);
    }

    private void keepWantedUnder(Resources limit, Resources kept) {
        for (int type = 0; type < conditions.types.count(); type++) {
            conditions.shapes.retainFitting(wanted, type, limit.get(type) - used.get(type) - kept.get(type));
        }
    }

    /** Reranks the subtree, after the partition's size or the queues' terms have changed. */
    void rerankAll() {
        ordering = queue.spec.ordering();
        priority = queue.spec.priority();
        guaranteedMemory = Resources.of(guarantee.memoryMib());
        if (seatCount > 0) {
            children().forEach(Account::rerankAll);
            for (Seat seat : seats) {
                seat.measure();
                seat.rerank();
            }
            tenancy.rerankAll();
        }
        measure();
        rerank();
    }
}
