package dev.heddle.scheduler;

import dev.heddle.scheduler.index.ShapeSet;
import java.util.List;
import java.util.Objects;

/** Grants all that can be granted now, in share order. This is the loop whose every turn must cost O(log n). */
final class Pass {
    /** One pass must not hold up the writer for long; the next goes on where it ended. */
    private static final int MAX_TURNS = 100_000;

    private final Partitions partitions;
    private final Placement placement;
    private final Books books;
    private final Gangs gangs;
    private final ShapeSet fitting = new ShapeSet();
    private final ShapeSet suiting = new ShapeSet();

    Pass(Partitions partitions, Placement placement, Books books, Gangs gangs) {
        this.partitions = partitions;
        this.placement = placement;
        this.books = books;
        this.gangs = gangs;
    }

    void run(List<Decision> decisions) {
        for (Partition partition : partitions.all()) {
            if (partition.root.seatCount > 0) {
                partition.refresh();
                fillReservations(partition, decisions);
                serve(partition.root, partition, decisions);
            }
        }
        for (Partition partition : partitions.shared()) {
            serve(partitions.guests.root, partition, decisions);
        }
    }

    private void fillReservations(Partition partition, List<Decision> decisions) {
        while (!partition.ripening.isEmpty()) {
            Reservation reservation = partition.ripening.iterator().next();
            partition.ripening.remove(reservation);
            Ask ask = reservation.ask;
            Machine machine = reservation.machine;
            if (reservation.isFilled()
                    && ask.isDue()
                    && reservation.isWithinLimits()
                    && placement.accepts(ask, machine)) {
                ask.seat.idleReservations = 0;
                reservation.cancel();
                gangs.announce(books.grant(ask, machine), decisions);
            } else {
                reservation.noteProgress();
            }
        }
    }

    private void serve(Account root, Partition partition, List<Decision> decisions) {
        for (int turn = 0; turn < MAX_TURNS && root.wanted().intersects(partition.index.fitting()); turn++) {
            Ask ask = next(root, partition.index);
            Tenant tenant = root == partition.root ? ask.seat.tenant : null;
            if (tenant != null && ask.seat.isOverUserLimit()) {
                tenant.account.tenancy.block(tenant);
            } else if (gangs.mustPlaceAtOnce(ask)) {
                gangs.placeAtOnce(ask.applicant, decisions);
            } else {
                Machine machine = placement.find(ask, partition);
                if (machine == null) {
                    placement.park(ask);
                } else {
                    gangs.announce(books.grant(ask, machine), decisions);
                }
            }
        }
    }

    /**
     * Walks down to the first ask that fits somewhere. At each level, one that would leave every machine lopsided may give
     * way to one further back that would not.
     */
    private Ask next(Account root, NodeIndex index) {
        fitting.set(index.fitting());
        suiting.set(index.suiting());
        Contender at = root;
        while (at instanceof Account account) {
            fitting.retainAll(account.wanted());
            suiting.retainAll(account.wanted());
            at = Objects.requireNonNull(account.first(fitting));
            if (!suiting.isEmpty() && !at.entry.offers(suiting) && at.yieldsForBalance()) {
                at = Objects.requireNonNull(account.first(suiting));
            }
        }
        return Objects.requireNonNull(((Seat) at).asks.first(fitting)).value();
    }
}
