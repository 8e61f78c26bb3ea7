package dev.heddle.scheduler;

import dev.heddle.scheduler.resource.Resources;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * Room on one machine that is kept for one ask as it comes free, and the containers, if any, that will be preempted to
 * free it. It is charged to nobody, so the ask loses no headroom, and goes elsewhere if room appears there first.
 */
final class Reservation {
    final Ask ask;
    final Machine machine;
    final Resources size;
    final List<Grant> victims = new ArrayList<>(0);
    private final Seat seat;

    /** When its victims are killed; never, if it has had none. */
    long killAt = Long.MAX_VALUE;

    /** When it was made, or room last came free on its machine. */
    long progressAt;

    private Resources lastFree = Resources.NONE;

    private Reservation(Ask ask, Machine machine) {
        this.ask = ask;
        this.machine = machine;
        seat = ask.seat;
        size = ask.shape.size();
        progressAt = seat.conditions.now;
    }

    static Reservation make(Ask ask, Machine machine) {
        Reservation reservation = new Reservation(ask, machine);
        reservation.lastFree = machine.free();
        ask.reservations.add(reservation);
        ask.seat.reservations++;
        if (ask.seat.tenant != null) {
            ask.seat.tenant.reservations.add(reservation);
        }
        ask.seat.promise(reservation.size, 1);
        machine.reservations = Stream.concat(machine.reservations.stream(), Stream.of(reservation))
                .toList();
        machine.partition.reservations.add(reservation);
        machine.partition.index.update(machine);
        return reservation;
    }

    boolean preempts() {
        return killAt != Long.MAX_VALUE;
    }

    /** A user's limit falls with the victims' use. It held when they were killed, and they must not have died for nothing. */
    boolean isWithinLimits() {
        return seat.conditions.now >= killAt ? seat.account.hasRoomFor(size, false) : seat.mayTake(size);
    }

    boolean isFilled() {
        return held().equals(size);
    }

    /** The part of its size that is free already. */
    Resources held() {
        return machine.free().less(machine.reservedAhead(this)).min(size);
    }

    /** Whether it will be filled once its victims, and those of the reservations ahead of it, are gone. */
    boolean isCovered() {
        List<Grant> leaving = machine.reservations.subList(0, machine.reservations.indexOf(this) + 1).stream()
                .flatMap(each -> each.victims.stream())
                .toList();
        return size.fitsIn(machine.freeWithout(leaving).less(machine.reservedAhead(this)));
    }

    /** Only room in a resource that it still lacks is progress: the rest of the machine goes on being used by others. */
    void noteProgress() {
        Resources free = held();
        if (!free.fitsIn(lastFree)) {
            progressAt = seat.conditions.now;
            lastFree = free;
        }
    }

    void mark(Grant victim) {
        victims.add(victim);
        victim.markedFor = this;
        victim.applicant().marked.add(victim);
        victim.seat.forfeit(victim.charged, 1);
    }

    void unmark(Grant victim) {
        victims.remove(victim);
        victim.markedFor = null;
        victim.applicant().marked.remove(victim);
        victim.seat.forfeit(victim.charged, -1);
    }

    void cancel() {
        List.copyOf(victims).forEach(this::unmark);
        ask.reservations.remove(this);
        seat.reservations--;
        if (seat.tenant != null) {
            seat.tenant.reservations.remove(this);
        }
        seat.promise(size, -1);
        machine.reservations =
                machine.reservations.stream().filter(other -> other != this).toList();
        machine.partition.reservations.remove(this);
        machine.partition.ripening.remove(this);
        machine.partition.roomAppeared(machine);
    }
}
