package dev.heddle.scheduler;

import dev.heddle.scheduler.ask.AskKey;
import dev.heddle.scheduler.ask.AskRow;
import dev.heddle.scheduler.ask.Constraint;
import dev.heddle.scheduler.index.RankedSet;
import dev.heddle.scheduler.index.Shape;
import dev.heddle.scheduler.index.ShapeSet;
import dev.heddle.scheduler.resource.Resources;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** An application's wish for containers of one size, with YARN's counts for each host and rack. */
final class Ask {
    final Applicant applicant;
    final AskKey key;
    final boolean master;
    final long serial;
    final Row total = new Row(this, AskRow.ANYWHERE);

    /** Host and rack rows whose count is above zero. Each is either a lead or watching its place in {@link Parking}. */
    final Map<String, Row> places = new LinkedHashMap<>(2);

    /** Rows whose places may have room. */
    final Deque<Row> hostLeads = new ArrayDeque<>(0);

    final Deque<Row> rackLeads = new ArrayDeque<>(0);
    final List<Reservation> reservations = new ArrayList<>(0);
    private final RankedSet.Entry<Ask> inSeat;
    private final RankedSet.Entry<Ask> inGuestSeat;

    /** As granted; the shape has the size that is charged. */
    Resources size;

    Shape shape;
    Seat seat;

    @Nullable
    Seat guestSeat;

    List<String> tags = List.of();

    @Nullable
    Constraint constraint;
    /** Set if it is not for a new container. */
    @Nullable
    Growth growth;

    /** Grants that its master has not heard of yet. */
    int undelivered;

    /** How many of its hosts and racks had an agent when they were named. */
    int knownHosts;

    int knownRacks;

    /** When it began to wait for its hosts. */
    long since;

    boolean parked;
    long retryAt;

    /** The grant that is to grow, and the size that it will then have. */
    record Growth(Grant grant, Resources size) {}

    /** The count for one place. */
    static final class Row {
        final Ask ask;
        final String place;
        int count;
        boolean relax = true;
        boolean known;
        boolean watching;

        Row(Ask ask, String place) {
            this.ask = ask;
            this.place = place;
        }

        boolean isRack() {
            return place.startsWith("/");
        }

        Deque<Row> leads() {
            return isRack() ? ask.rackLeads : ask.hostLeads;
        }
    }

    Ask(Seat seat, AskKey key, boolean master, Resources size, Shape shape) {
        this.seat = seat;
        this.key = key;
        this.master = master;
        this.size = size;
        this.shape = shape;
        applicant = seat.applicant;
        serial = seat.conditions.nextSerial();
        inSeat = new RankedSet.Entry<>(this, serial);
        inGuestSeat = new RankedSet.Entry<>(this, serial);
    }

    int count() {
        return total.count;
    }

    void setCount(int count) {
        int before = total.count;
        total.count = count;
        seat.addWaiting(shape.size(), (long) count - before);
        if (count < before && seat.hold != null && seat.hold.ask == this) {
            seat.hold.cancel();
        }
        while (reservations.size() > count) {
            reservations.get(reservations.size() - 1).cancel();
        }
        if ((before > 0) != (count > 0)) {
            since = seat.conditions.now;
            refresh();
        }
    }

    /** Whether the application, as opposed to the cluster, is ready for a grant. */
    boolean isDue() {
        return count() > 0
                && applicant.admitted
                && (master || applicant.formation == null || applicant.formation.competes());
    }

    /** Enters or leaves the competition, as its state now requires. */
    void refresh() {
        ShapeSet shapes = isDue() && !parked ? shape.alone() : ShapeSet.NONE;
        stand(seat, inSeat, shapes);
        if (guestSeat != null) {
            stand(guestSeat, inGuestSeat, shapes);
        }
    }

    /** Whether the machine is in its partition, or in one from which it may borrow. */
    boolean mayUse(Machine machine) {
        return machine.isOpen()
                && (machine.partition == seat.partition || (guestSeat != null && machine.partition.shared));
    }

    private void stand(Seat in, RankedSet.Entry<Ask> entry, ShapeSet shapes) {
        in.asks.put(entry, master ? Long.MIN_VALUE : key.priority(), 0, key.requestId(), shapes);
        in.rerankUpward();
    }
}
