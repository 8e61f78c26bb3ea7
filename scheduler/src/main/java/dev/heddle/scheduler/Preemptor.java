package dev.heddle.scheduler;

import dev.heddle.scheduler.queue.Preemption;
import dev.heddle.scheduler.queue.Tuning;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;

/**
 * Takes back room that was lent. It frees one machine for one waiting ask, only if that ask can then start, and keeps the
 * room for it. It takes only from those above their entitlement, and either leaves them at it, or gives to one who
 * stays within its own. It cannot cycle, because a victim takes nothing itself until a container of its own has ended
 * otherwise, or it has come to be due more.
 */
final class Preemptor {
    // These bound the work of one tick, and of one search. A search that finds nothing looks at the most machines.
    private static final int MAX_SEARCHES = 256;
    private static final int MAX_FRUITLESS_SEARCHES = 16;
    private static final int ENOUGH_CHOICES = 16;

    private static final int SAMPLE = 64;
    /** A victim may preempt again once it is due this many times as much as when it lost. */
    private static final double NEW_CLAIM = 1.05;

    private static final long OBSERVATION_INTERVAL_MILLIS = 60_000;

    private final Placement placement;
    private final Victims victims;
    private final Conditions conditions;
    private long nextObservationAt = Long.MIN_VALUE;
    private int served;

    Preemptor(Placement placement, Victims victims, Conditions conditions) {
        this.placement = placement;
        this.victims = victims;
        this.conditions = conditions;
    }

    void tick(Partition partition, List<Seat> seats, List<Decision> decisions) {
        Tuning.Preempting rules = conditions.tuning().preemption();
        seats.forEach(this::observe);
        for (Reservation reservation : List.copyOf(partition.reservations)) {
            if (reservation.preempts()) {
                review(reservation, decisions);
            }
        }
        double utilization = partition.total().less(partition.free()).dominantShareOf(partition.measure);
        if (rules.mode() == Tuning.Preempting.Mode.OFF || utilization < rules.minUtilization()) {
            return;
        }
        List<Seat> starved =
                new ArrayList<>(seats.stream().filter(this::isStarved).toList());
        // Starting somewhere else each time, so that asks for which nothing can be freed do not use up every tick.
        Collections.rotate(starved, -served);
        int searches = 0;
        int fruitless = 0;
        for (Seat seat : starved) {
            if (searches >= MAX_SEARCHES || fruitless == MAX_FRUITLESS_SEARCHES) {
                return;
            }
            served++;
            while (isStarved(seat) && searches++ < MAX_SEARCHES) {
                if (!makeRoom(seat, decisions)) {
                    fruitless++;
                    break;
                }
            }
        }
        served = 0;
    }

    private void observe(Seat seat) {
        Account leaf = seat.account;
        double threshold = leaf.queue.spec.preemption().fairShareThreshold();
        seat.belowFairShare.observe(isBelow(seat.share, threshold * seat.entitlement), conditions.now);
        leaf.belowFairShare.observe(isBelow(leaf.share, threshold * leaf.entitlement), conditions.now);
        leaf.belowGuarantee.observe(
                isBelow(leaf.share, Math.min(leaf.guaranteedShare(), leaf.entitlement)), conditions.now);
    }

    private boolean isStarved(Seat seat) {
        return seat.waitingCount > 0
                && seat.entitlement > NEW_CLAIM * seat.preemptedAt
                && isBelow(seat.projectedShare(), seat.entitlement)
                && (isQueueStarved(seat.account) || isStarvedWithinQueue(seat));
    }

    private boolean isQueueStarved(Account leaf) {
        Preemption rules = leaf.queue.spec.preemption();
        return (leaf.belowGuarantee.hasLasted(rules.guaranteeTimeout(), conditions.now)
                        && isBelow(leaf.projectedShare(), Math.min(leaf.guaranteedShare(), leaf.entitlement)))
                || (leaf.belowFairShare.hasLasted(rules.fairShareTimeout(), conditions.now)
                        && isBelow(leaf.projectedShare(), rules.fairShareThreshold() * leaf.entitlement));
    }

    private boolean isStarvedWithinQueue(Seat seat) {
        Preemption rules = seat.account.queue.spec.preemption();
        return rules.withinQueue()
                && seat.belowFairShare.hasLasted(rules.fairShareTimeout(), conditions.now)
                && isBelow(seat.projectedShare(), rules.fairShareThreshold() * seat.entitlement);
    }

    private boolean makeRoom(Seat seat, List<Decision> decisions) {
        // One container of a gang could not start, so nothing is taken for one.
        Ask ask = Reserver.firstUnserved(
                seat, each -> !seat.isOverUserLimit() && (each.master || seat.applicant.formation == null));
        if (ask == null) {
            return false;
        }
        Victims.Scope scope = new Victims.Scope(isQueueStarved(seat.account), isStarvedWithinQueue(seat));
        Victims.Choice cheapest = placement.candidates(ask, SAMPLE).stream()
                .map(machine -> victims.choose(ask, machine, scope))
                .filter(Objects::nonNull)
                .limit(ENOUGH_CHOICES)
                .min(Comparator.comparingDouble(Victims.Choice::cost))
                .orElse(null);
        if (cheapest == null) {
            return false;
        }
        if (conditions.tuning().preemption().mode() == Tuning.Preempting.Mode.OBSERVE) {
            report(ask, cheapest, decisions);
            return false;
        }
        Machine machine = cheapest.machine();
        machine.reservations.stream().filter(other -> !other.preempts()).forEach(Reservation::cancel);
        Reservation reservation = Reservation.make(ask, machine);
        reservation.killAt =
                conditions.now + conditions.tuning().preemption().grace().toMillis();
        cheapest.victims().forEach(reservation::mark);
        return true;
    }

    private void report(Ask ask, Victims.Choice choice, List<Decision> decisions) {
        if (conditions.now >= nextObservationAt) {
            nextObservationAt = conditions.now + OBSERVATION_INTERVAL_MILLIS;
            String losers = choice.victims().stream()
                    .map(victim -> victim.applicant().id)
                    .distinct()
                    .collect(Collectors.joining(", "));
            decisions.add(new Decision.Alert(
                    "would-preempt",
                    ask.applicant.queue.path,
                    "Preemption is only observed. It would take %d container(s) of %s on %s for %s in queue %s."
                            .formatted(
                                    choice.victims().size(),
                                    losers,
                                    choice.machine().name,
                                    ask.applicant.id,
                                    ask.applicant.queue.path)));
        }
    }

    /** Nobody is killed for an ask that no longer needs it, or could no longer start. */
    private void review(Reservation reservation, List<Decision> decisions) {
        Ask ask = reservation.ask;
        Seat seat = ask.seat;
        boolean stillServes = conditions.tuning().preemption().mode() == Tuning.Preempting.Mode.ON
                && ask.isDue()
                && isBelow(seat.share, seat.entitlement)
                && !seat.isOverUserLimit()
                && placement.accepts(ask, reservation.machine)
                && reservation.isCovered()
                && (reservation.victims.isEmpty()
                        ? seat.mayTake(reservation.size)
                        : seat.account.canKeepPromise(reservation.size));
        if (!stillServes) {
            reservation.cancel();
        } else if (conditions.now >= reservation.killAt) {
            reservation.victims.forEach(
                    victim -> decisions.add(new Decision.Preempt(victim, ask.applicant.queue.path)));
            seat.partition.ripening.add(reservation);
        }
    }

    static boolean isBelow(double share, double mark) {
        return share < mark - Contender.EPSILON;
    }
}
