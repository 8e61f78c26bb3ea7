package dev.heddle.scheduler;

import dev.heddle.scheduler.queue.Ordering;
import dev.heddle.scheduler.resource.Resources;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;

/**
 * Works out, once a tick, what each queue and application would hold if everything could be divided at will, given what
 * they all want. Packing, reservations and preemption all measure against it.
 */
final class Entitlements {
    private Entitlements() {}

    static void compute(Partition partition) {
        gatherDemand(partition.root);
        partition.root.entitle(1);
        handDown(partition.root, partition.measure.min(partition.root.maximum));
    }

    private static Resources gatherDemand(Account account) {
        Resources demand = Resources.NONE;
        for (Account child : account.busyChildren) {
            demand = demand.plus(gatherDemand(child));
        }
        for (Seat seat : account.seats) {
            demand = demand.plus(demandOf(seat));
        }
        // Scaling, not clipping, keeps the demand's proportions.
        account.demand = demand.times(1 / Math.max(1, demand.dominantShareOf(account.maximum)))
                .min(account.maximum);
        return account.demand;
    }

    private static Resources demandOf(Seat seat) {
        return seat.applicant.admitted ? seat.used.value().plus(seat.waiting.value()) : Resources.NONE;
    }

    private static void handDown(Account account, Resources room) {
        if (!account.seats.isEmpty()) {
            amongSeats(account, room);
            return;
        }
        Resources measure = account.partition.measure;
        List<Account> children = List.copyOf(account.busyChildren);
        List<Resources> parts = Division.divide(
                room,
                children.stream()
                        .map(child -> claim(account, child.demand, child.guarantee, child.weight))
                        .toList());
        // What one kind of container leaves over is there for another kind further down.
        Resources spare = room.less(parts.stream().reduce(Resources.NONE, Resources::plus))
                .times(1.0 / Math.max(1, children.size()));
        for (int i = 0; i < children.size(); i++) {
            Account child = children.get(i);
            child.entitle(parts.get(i).dominantShareOf(measure));
            handDown(child, parts.get(i).plus(spare).min(child.maximum));
        }
    }

    private static void amongSeats(Account leaf, Resources room) {
        Resources measure = leaf.partition.measure;
        if (leaf.queue.spec.ordering() == Ordering.FIFO) {
            Resources left = room;
            for (Seat seat : leaf.seats.stream()
                    .sorted(Comparator.comparing(each -> each.applicant, Applicant.BY_TURN))
                    .toList()) {
                Resources part = Division.divide(left, List.of(claim(leaf, demandOf(seat), Resources.NONE, 1)))
                        .get(0);
                seat.entitle(part.dominantShareOf(measure));
                left = left.less(part);
            }
            return;
        }
        Iterator<Resources> parts = Division.divide(
                        room,
                        leaf.seats.stream()
                                .map(seat -> claim(leaf, demandOf(seat), Resources.NONE, 1))
                                .toList())
                .iterator();
        leaf.seats.forEach(seat -> seat.entitle(parts.next().dominantShareOf(measure)));
    }

    /** A claim that grows in the demand's proportions, by one whole partition for each unit of its parent's measure. */
    private static Division.Claim claim(Account parent, Resources demand, Resources guarantee, double weight) {
        Resources measure = parent.partition.measure;
        boolean byMemory = parent.queue.spec.ordering() != Ordering.DRF && demand.memoryMib() > 0;
        double size = demand.dominantShareOf(byMemory ? Resources.of(measure.memoryMib()) : measure);
        double ofGuarantee = demand.dominantShareOf(byMemory ? Resources.of(guarantee.memoryMib()) : guarantee);
        Resources floor = ofGuarantee == 0 ? Resources.NONE : demand.times(1 / Math.max(1, ofGuarantee));
        return new Division.Claim(floor, demand, size == 0 ? Resources.NONE : demand.times(1 / size), weight);
    }
}
