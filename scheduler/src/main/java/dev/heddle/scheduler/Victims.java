package dev.heddle.scheduler;

import dev.heddle.scheduler.queue.Preemption;
import dev.heddle.scheduler.resource.Resources;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Picks the containers on one machine whose loss would let an ask start there, at the least cost and within every guard. */
final class Victims {
    /** More than any amount of lost work, so that a master goes last and a guest first. */
    private static final double HEAVY = 1e12;

    private final Partitions partitions;
    private final Conditions conditions;

    /** Whom the ask's application may take from. */
    record Scope(boolean otherQueues, boolean ownQueue) {}

    record Choice(Machine machine, List<Grant> victims, double cost) {}

    Victims(Partitions partitions, Conditions conditions) {
        this.partitions = partitions;
        this.conditions = conditions;
    }

    /** Null if nothing that may be taken would be enough, or there is room already. Earlier victims may leave enough over. */
    @Nullable
    Choice choose(Ask ask, Machine machine, Scope scope) {
        Resources size = ask.shape.size();
        List<Grant> chosen = new ArrayList<>();
        for (Grant grant : machine.grants.stream()
                .filter(each -> isWorthWeighing(each, ask.seat))
                .sorted(Comparator.comparingDouble(this::cost))
                .toList()) {
            if (canStart(ask, machine, chosen)) {
                break;
            }
            if (isUnguarded(grant, chosen) && isOwed(grant, ask.seat, size, scope)) {
                take(grant, chosen);
            }
        }
        boolean enough = canStart(ask, machine, chosen);
        // A large victim may have made earlier, smaller ones needless.
        for (Grant grant : enough ? List.copyOf(chosen) : List.<Grant>of()) {
            spare(grant, chosen);
            if (!canStart(ask, machine, chosen)) {
                take(grant, chosen);
            }
        }
        Choice choice = enough
                        && (!chosen.isEmpty()
                                || (machine.reservations.stream().anyMatch(Reservation::preempts)
                                        && !size.fitsIn(machine.offer())))
                ? new Choice(
                        machine,
                        List.copyOf(chosen),
                        chosen.stream().mapToDouble(this::cost).sum())
                : null;
        List.copyOf(chosen).forEach(grant -> spare(grant, chosen));
        return choice;
    }

    private static void take(Grant grant, List<Grant> chosen) {
        chosen.add(grant);
        grant.seat.forfeit(grant.charged, 1);
    }

    private static void spare(Grant grant, List<Grant> chosen) {
        chosen.remove(grant);
        grant.seat.forfeit(grant.charged, -1);
    }

    private static boolean canStart(Ask ask, Machine machine, List<Grant> victims) {
        List<Grant> leaving = new ArrayList<>(victims);
        Resources needed = ask.shape.size();
        for (Reservation earlier : machine.reservations) {
            if (earlier.preempts()) {
                leaving.addAll(earlier.victims);
                needed = needed.plus(earlier.size);
            }
        }
        return needed.fitsIn(machine.freeWithout(leaving)) && ask.seat.account.hasRoomFor(ask.shape.size(), true);
    }

    /** The work that would be lost: the container's part of its machine, times its age. */
    private double cost(Grant grant) {
        double work = grant.charged.dominantShareOf(grant.machine.capacity) * (conditions.now - grant.grantedAt + 1);
        return work + (grant.master ? 2 * HEAVY : 0) + (isGuest(grant) ? 0 : HEAVY);
    }

    /** A quick first sieve: a queue within its entitlement owes no other queue anything. */
    private boolean isWorthWeighing(Grant grant, Seat taker) {
        Account leaf = grant.seat.account;
        return isGuest(grant) || leaf == taker.account || Preemptor.isBelow(leaf.entitlement, leaf.share);
    }

    private boolean isGuest(Grant grant) {
        return grant.seat.partition == partitions.guests;
    }

    private boolean isUnguarded(Grant grant, List<Grant> chosen) {
        Applicant owner = grant.applicant();
        Preemption rules = owner.queue.spec.preemption();
        if (!rules.preemptable() || grant.held || grant.markedFor != null || (grant.master && rules.spareMasters())) {
            return false;
        }
        if (rules.spareOlderThan() != null
                && conditions.now - grant.grantedAt >= rules.spareOlderThan().toMillis()) {
            return false;
        }
        long ofOwner = owner.marked.size()
                + chosen.stream().filter(each -> each.applicant() == owner).count();
        Resources ofQueue = Stream.concat(
                        chosen.stream(), grant.machine.reservations.stream().flatMap(each -> each.victims.stream()))
                .filter(each -> each.applicant().queue == owner.queue)
                .map(each -> each.charged)
                .reduce(grant.charged, Resources::plus);
        return ofOwner < Math.max(1, (long) (rules.maxOfApplication() * owner.containers))
                && !Preemptor.isBelow(rules.maxOfNode(), ofQueue.dominantShareOf(grant.machine.capacity));
    }

    /** Whether the taker has the better right, at every level at which the two are apart. */
    private boolean isOwed(Grant grant, Seat taker, Resources size, Scope scope) {
        if (isGuest(grant)) {
            return scope.otherQueues();
        }
        Seat holder = grant.seat;
        if (holder == taker || holder.partition != taker.partition) {
            return false;
        }
        if (holder.account == taker.account) {
            return scope.ownQueue() && isOwed(List.of(holder), grant.charged, List.of(taker), size);
        }
        return scope.otherQueues()
                && isOwed(
                        apart(holder.account, taker.account),
                        grant.charged,
                        apart(taker.account, holder.account),
                        size);
    }

    private static boolean isOwed(List<Contender> holders, Resources lost, List<Contender> takers, Resources gained) {
        Resources measure = holders.get(0).partition.measure;
        boolean takersStayWithin = takers.stream()
                .noneMatch(taker -> Preemptor.isBelow(
                        taker.entitlement, taker.projected().plus(gained).dominantShareOf(measure)));
        return takers.stream().allMatch(taker -> Preemptor.isBelow(taker.projectedShare(), taker.entitlement))
                && holders.stream()
                        .allMatch(holder -> takersStayWithin
                                ? Preemptor.isBelow(
                                        holder.entitlement, holder.kept().dominantShareOf(measure))
                                : !Preemptor.isBelow(
                                        holder.kept().less(lost).dominantShareOf(measure), holder.entitlement));
    }

    /** A leaf and the accounts above it, short of the first that it shares with the other. */
    private static List<Contender> apart(Account leaf, Account other) {
        List<Queue> shared = other.queue.lineage();
        List<Contender> apart = new ArrayList<>();
        for (Account at = leaf; at != null && !shared.contains(at.queue); at = at.above) {
            apart.add(at);
        }
        return apart;
    }
}
