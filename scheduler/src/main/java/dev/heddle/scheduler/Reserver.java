package dev.heddle.scheduler;

import dev.heddle.scheduler.queue.Tuning;
import dev.heddle.scheduler.resource.Resources;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Keeps large asks from starving. In a full cluster small containers take each scrap of room as it appears, so an
 * application that stays below its share while others are granted may have machines kept for it.
 */
final class Reserver {
    /** Bounds the work of one tick, and of one search. */
    private static final int MAX_SEARCHES = 256;

    private static final int SAMPLE = 32;

    /** Whoever has this much of its share is not starving. */
    private static final double ENOUGH = 0.9;

    /** An idle reservation's life doubles each time, up to this many times the delay. */
    private static final int MAX_DOUBLINGS = 7;

    private final Placement placement;
    private final Conditions conditions;

    Reserver(Placement placement, Conditions conditions) {
        this.placement = placement;
        this.conditions = conditions;
    }

    void tick(Partition partition, List<Seat> seats) {
        for (Seat seat : seats) {
            boolean starving = seat.waitingCount > 0 && isShort(seat, seat.share);
            boolean overtaken = seat.overtaken.length(conditions.now) >= 0
                    || partition.lastGrantAt > conditions.now - Parking.RETRY_MILLIS * 2;
            seat.overtaken.observe(starving && overtaken, conditions.now);
            if (seat.hold != null) {
                review(seat.hold);
            }
        }
        List.copyOf(partition.reservations).stream()
                .filter(reservation -> !reservation.preempts())
                .forEach(this::review);

        Tuning.Reserving rules = conditions.tuning().reserving();
        int searches = 0;
        for (Seat seat : seats.stream()
                .filter(each -> allowance(each) > each.reservations)
                .sorted(Comparator.comparingDouble(each -> each.share / each.entitlement))
                .toList()) {
            while (seat.reservations < allowance(seat) && isShort(seat, seat.projectedShare())) {
                if (searches++ == MAX_SEARCHES
                        || partition.reservations.size() >= atLeastOne(rules.maxOfNodes(), partition)) {
                    return;
                }
                if (!reserve(seat)) {
                    break;
                }
            }
        }
    }

    /** Its first ask that could be granted, were there room for it, and that has fewer reservations than it wants containers. */
    static @Nullable Ask firstUnserved(Seat seat, Predicate<Ask> allowed) {
        return seat.applicant
                .allAsks()
                .filter(ask ->
                        ask.seat == seat && ask.isDue() && ask.count() > ask.reservations.size() && allowed.test(ask))
                .min(Comparator.comparing(ask -> ask.key))
                .orElse(null);
    }

    /** A hoarding gang is short until it is whole: what it holds is of no use to anybody before that. */
    private static boolean isShort(Seat seat, double share) {
        Gangs.Formation formation = seat.applicant.formation;
        if (formation != null && seat.applicant.masterAsk == null) {
            return formation.hoards();
        }
        return share < ENOUGH * seat.entitlement
                || (seat.applicant.containers <= 1 && seat.entitlement > 0 && seat.reservations == 0);
    }

    private int allowance(Seat seat) {
        Tuning.Reserving rules = conditions.tuning().reserving();
        long delays = seat.overtaken.length(conditions.now)
                / Math.max(1, rules.delay().toMillis());
        if (delays < 1 || conditions.now < seat.restsUntil) {
            return 0;
        }
        return Math.min(1 << Math.min(delays - 1, 20), atLeastOne(rules.maxOfNodesEach(), seat.partition));
    }

    private static int atLeastOne(double fraction, Partition partition) {
        return Math.max(1, (int) (fraction * partition.index.size()));
    }

    /** A user at the limit dips below it whenever a container ends, and the user's small asks would take each turn. */
    private boolean isStuckAtUserLimit(Seat seat) {
        return seat.tenant != null
                && seat.isOverUserLimit()
                && conditions.now - seat.tenant.lastGrantAt
                        > conditions.tuning().reserving().delay().toMillis();
    }

    private boolean reserve(Seat seat) {
        if (isStuckAtUserLimit(seat)) {
            return false;
        }
        Ask ask = firstUnserved(seat, each -> seat.account.hasRoomFor(each.shape.size(), true));
        if (ask == null) {
            holdQueues(seat);
            return false;
        }
        Resources size = ask.shape.size();
        Optional<Machine> nearest = placement.candidates(ask, SAMPLE).stream()
                .filter(machine -> !machine.isReserved() && !size.fitsIn(machine.free()) && canClear(machine, ask))
                .min(Comparator.comparingDouble(
                        machine -> size.less(machine.free()).dominantShareOf(machine.capacity)));
        nearest.ifPresent(machine -> Reservation.make(ask, machine));
        return nearest.isPresent();
    }

    private static void holdQueues(Seat seat) {
        Ask ask = firstUnserved(seat, each -> !seat.account.hasRoomFor(each.shape.size(), false));
        if (ask != null && seat.hold == null) {
            QueueHold.makeIfFree(ask);
        }
    }

    /** Masters stay until their tasks have run, and a gang's grants until it is whole; waiting for them could be a deadlock. */
    private static boolean canClear(Machine machine, Ask ask) {
        return ask.shape
                .size()
                .fitsIn(machine.freeWithout(machine.grants.stream()
                        .filter(grant -> !grant.master && !grant.held)
                        .toList()));
    }

    private void review(Reservation reservation) {
        Ask ask = reservation.ask;
        Seat seat = ask.seat;

        if (seat.overtaken.length(conditions.now) < 0
                || !ask.isDue()
                || !seat.account.hasRoomFor(reservation.size, false)
                || !placement.accepts(ask, reservation.machine)
                || !canClear(reservation.machine, ask)) {
            reservation.cancel();
        } else if (conditions.now - reservation.progressAt >= life(seat)) {
            reservation.cancel();
            restIfIdle(seat);
        } else if (reservation.isFilled()) {
            seat.partition.ripening.add(reservation);
        }
    }

    private void review(QueueHold hold) {
        Seat seat = hold.ask.seat;
        hold.noteProgress();
        if (seat.overtaken.length(conditions.now) < 0 || !hold.ask.isDue()) {
            hold.cancel();
        } else if (seat.reservations == 0 && conditions.now - hold.progressAt >= life(seat)) {
            hold.cancel();
            restIfIdle(seat);
        }
    }

    /** How long room is kept while no more comes free. */
    private long life(Seat seat) {
        return conditions.tuning().reserving().delay().toMillis() << Math.min(seat.idleReservations + 1, MAX_DOUBLINGS);
    }

    /** Nothing ends there. Others get the room for as long as it was kept, and the next try lasts twice as long. */
    private void restIfIdle(Seat seat) {
        if (seat.reservations == 0) {
            seat.restsUntil = conditions.now + life(seat);
            seat.idleReservations++;
        }
    }
}
