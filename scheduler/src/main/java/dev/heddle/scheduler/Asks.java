package dev.heddle.scheduler;

import dev.heddle.scheduler.ask.AskKey;
import dev.heddle.scheduler.ask.AskRow;
import dev.heddle.scheduler.ask.Role;
import dev.heddle.scheduler.index.Shapes;
import dev.heddle.scheduler.reason.RefusedException;
import dev.heddle.scheduler.reason.RefusedException.Code;
import dev.heddle.scheduler.resource.Resources;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Keeps applications' asks as YARN defines them: absolute counts by priority, request id and place. */
final class Asks {
    static final int MAX_ROWS_PER_CALL = 200_000;
    static final int MAX_ROWS_PER_APPLICATION = 1_000_000;
    static final int MAX_SIZES_PER_CALL = 512;

    private final Partitions partitions;
    private final Sizes sizes;
    private final Topology topology;
    private final Parking parking;
    private final Conditions conditions;

    Asks(Partitions partitions, Sizes sizes, Topology topology, Parking parking, Conditions conditions) {
        this.partitions = partitions;
        this.sizes = sizes;
        this.topology = topology;
        this.parking = parking;
        this.conditions = conditions;
    }

    /** Refuses rows that {@link #update} must not be given. {@code held} is how many the application has already. */
    void check(Applicant.Terms terms, Queue queue, List<AskRow> rows, int held) {
        if (rows.size() > MAX_ROWS_PER_CALL) {
            throw new RefusedException(
                    Code.OVER_LIMIT,
                    "%s sent %d asks in one call; the limit is %d. Spread them over several calls."
                            .formatted(terms.id(), rows.size(), MAX_ROWS_PER_CALL));
        }
        Set<Resources> newSizes = new HashSet<>();
        int adding = 0;
        for (AskRow row : rows) {
            if (row.count() < 0) {
                throw new RefusedException(
                        Code.INVALID_ASK,
                        "%s asked for %d containers. Send zero to cancel an ask.".formatted(terms.id(), row.count()));
            }
            if (row.count() > 0) {
                adding++;
                sizes.check(row.size(), queue, terms.id());
                checkAccess(queue, partitionOf(row, terms, queue));
                Resources charged = conditions.charge(sizes.normalise(row.size(), queue), terms);
                if (!conditions.shapes.isInUse(charged)) {
                    newSizes.add(charged);
                }
            }
        }
        if (adding > 0 && held + adding > MAX_ROWS_PER_APPLICATION) {
            throw new RefusedException(
                    Code.OVER_LIMIT,
                    "%s would have more than %d asks open. Cancel some first."
                            .formatted(terms.id(), MAX_ROWS_PER_APPLICATION));
        }
        if (newSizes.size() > Math.min(MAX_SIZES_PER_CALL, Shapes.MAX_IN_USE - conditions.shapes.inUse())) {
            throw new RefusedException(
                    Code.OVER_LIMIT,
                    "%s asked for %d new container sizes; the limits are %d in a call and %d in the cluster. Use fewer sizes, or raise yarn.scheduler.minimum-allocation-mb."
                            .formatted(terms.id(), newSizes.size(), MAX_SIZES_PER_CALL, Shapes.MAX_IN_USE));
        }
    }

    static void checkAccess(Queue queue, Partition partition) {
        if (queue.spec.share(partition.name) == null) {
            throw new RefusedException(
                    Code.UNKNOWN_PARTITION,
                    "Queue %s may not use nodes with the label '%s'. Choose another queue, or give this one a share of that label."
                            .formatted(queue.path, partition.name));
        }
    }

    Partition partitionOf(AskRow row, Applicant.Terms terms, Queue queue) {
        return row.isTotal() && row.partition() != null
                ? partitions.get(row.partition())
                : defaultPartition(terms, queue);
    }

    Partition defaultPartition(Applicant.Terms terms, Queue queue) {
        return partitions.get(terms.partition() != null ? terms.partition() : queue.spec.defaultPartition());
    }

    void update(Applicant applicant, List<AskRow> rows) {
        for (AskRow row : rows) {
            Ask ask = applicant.asks.get(row.key());
            if (ask == null && row.count() > 0) {
                ask = open(applicant, row, false);
                applicant.asks.put(row.key(), ask);
            }
            if (ask != null && ask.growth == null) {
                apply(ask, row);
                closeIfSpent(ask);
            }
        }
    }

    void askForMaster(Applicant applicant) {
        List<AskRow> rows = applicant.terms.master();
        Ask ask = open(
                applicant, rows.stream().filter(AskRow::isTotal).findFirst().orElseThrow(), true);
        applicant.masterAsk = ask;
        for (AskRow row : rows) {
            apply(
                    ask,
                    new AskRow(
                            row.key(),
                            row.place(),
                            row.size(),
                            1,
                            row.relax(),
                            applicant.home.name,
                            row.tags(),
                            row.constraint()));
        }
    }

    Ask askToGrow(Ask.Growth growth, Resources more) {
        Grant grant = growth.grant();
        Applicant applicant = grant.applicant();
        AskKey key = new AskKey(grant.key.priority(), Long.MIN_VALUE + conditions.nextSerial());
        if (applicant.asks.containsKey(key) || conditions.shapes.inUse() >= Shapes.MAX_IN_USE) {
            throw new RefusedException(Code.OVER_LIMIT, "Too many sizes are being asked for. Try again later.");
        }
        Seat seat = grant.seat.partition == partitions.guests ? applicant.seat(partitions.standard) : grant.seat;
        Ask ask = new Ask(seat, key, false, more, conditions.shapes.acquire(more));
        ask.growth = growth;
        ask.guestSeat = guestSeatFor(seat);
        ask.total.relax = false;
        applicant.asks.put(key, ask);
        setPlace(ask, grant.machine.host, 1, true);
        ask.setCount(1);
        return ask;
    }

    /** Follows a change of the application's estimates. */
    void recharge(Applicant applicant) {
        applicant
                .allAsks()
                .filter(ask -> !chargeOf(ask, ask.size).equals(ask.shape.size()))
                .toList()
                .forEach(ask -> retarget(ask, ask.size, ask.seat.partition));
    }

    private Resources chargeOf(Ask ask, Resources size) {
        return ask.growth != null
                ? size
                : conditions.charge(size, ask.applicant, Role.of(ask.master, ask.key.priority()));
    }

    /** Counts a grant against the ask: a host's against its host, its rack and the total, and so on. */
    void take(Ask ask, Grant grant) {
        if (!ask.places.isEmpty()) {
            grant.hostRow = add(ask.places.get(grant.machine.host), -1);
            grant.rackRow = add(ask.places.get(grant.machine.rack), -1);
            if (grant.hostRow != null) {
                ask.since = conditions.now;
            }
        }
        grant.ask = ask;
        take(ask);
    }

    /** Counts a container against the total alone. */
    void take(Ask ask) {
        ask.undelivered++;
        ask.setCount(ask.count() - 1);
    }

    void delivered(Grant grant) {
        Ask ask = grant.ask;
        if (ask != null) {
            grant.ask = null;
            grant.hostRow = null;
            grant.rackRow = null;
            delivered(ask);
        }
    }

    void delivered(Ask ask) {
        ask.undelivered--;
        closeIfSpent(ask);
    }

    /** A grant that ends before its master has heard of it is still wanted. */
    void putBack(Grant grant) {
        Ask ask = grant.ask;
        if (ask != null && isOpen(ask)) {
            add(grant.hostRow, 1);
            add(grant.rackRow, 1);
            wantAgain(ask);
        }
        delivered(grant);
    }

    void wantAgain(Ask ask) {
        if (isOpen(ask)) {
            ask.setCount((int) Math.min(Integer.MAX_VALUE, ask.count() + 1L));
        }
    }

    void closeAll(Applicant applicant) {
        applicant.allAsks().toList().forEach(this::close);
    }

    /** Has the application's asks look again at every place, after its blacklist or the partitions have changed. */
    void reconsider(Applicant applicant) {
        applicant.allAsks().forEach(ask -> {
            if (ask.guestSeat != guestSeatFor(ask.seat)) {
                retarget(ask, ask.size, ask.seat.partition);
            }
            reviveRows(ask);
        });
    }

    private Ask open(Applicant applicant, AskRow row, boolean master) {
        Resources size = sizes.normalise(row.size(), applicant.queue);
        Seat seat = applicant.seat(master ? applicant.home : partitionOf(row, applicant.terms, applicant.queue));
        Ask ask = new Ask(
                seat,
                row.key(),
                master,
                size,
                conditions.shapes.acquire(conditions.charge(
                        size, applicant, Role.of(master, row.key().priority()))));
        ask.guestSeat = guestSeatFor(seat);
        return ask;
    }

    private void apply(Ask ask, AskRow row) {
        if (!row.isTotal()) {
            setPlace(ask, row.place(), row.count(), row.relax());
            return;
        }
        int unheardOf = ask.undelivered;
        if (row.count() > 0) {
            Resources size = sizes.normalise(row.size(), ask.applicant.queue);
            Partition partition = partitionOf(row, ask.applicant.terms, ask.applicant.queue);
            if (!size.equals(ask.size) || partition != ask.seat.partition) {
                retarget(ask, size, partition);
                unheardOf = 0;
            }
            ask.total.relax = row.relax();
            ask.tags = row.tags();
            ask.constraint = row.constraint();
        }
        // The master counted without the grants that are on their way to it.
        ask.setCount(Math.max(0, row.count() - unheardOf));
        parking.revive(ask.total);
    }

    private void retarget(Ask ask, Resources size, Partition partition) {
        int count = ask.count();
        ask.setCount(0);
        conditions.shapes.release(ask.shape);
        ask.size = size;
        ask.shape = conditions.shapes.acquire(chargeOf(ask, size));
        ask.seat = ask.applicant.seat(partition);
        ask.guestSeat = guestSeatFor(ask.seat);
        ask.setCount(count);
        reviveRows(ask);
    }

    private void reviveRows(Ask ask) {
        ask.places.values().forEach(parking::revive);
        parking.revive(ask.total);
    }

    private @Nullable Seat guestSeatFor(Seat seat) {
        return seat.partition == partitions.standard && !partitions.shared().isEmpty()
                ? seat.applicant.seat(partitions.guests)
                : null;
    }

    private Ask.@Nullable Row add(Ask.@Nullable Row row, int change) {
        if (row != null) {
            Ask.Row current = row.ask.places.getOrDefault(row.place, row);
            setPlace(row.ask, row.place, current.count + change, current.relax);
        }
        return row;
    }

    private void setPlace(Ask ask, String place, int count, boolean relax) {
        Ask.Row row = ask.places.get(place);
        if (row == null && count > 0) {
            row = new Ask.Row(ask, place);
            row.known = !topology.in(place).isEmpty();
            ask.places.put(place, row);
            row.leads().add(row);
            countRow(row, 1);
        }
        if (row == null) {
            return;
        }
        boolean loosened = count > row.count || relax != row.relax;
        row.count = count;
        row.relax = relax;
        if (count == 0) {
            parking.unwatch(row);
            ask.places.remove(place);
            countRow(row, -1);
            parking.wake(ask);
            if (row.leads().size() > 2 * ask.places.size()) {
                row.leads().removeIf(lead -> lead.count == 0);
            }
        } else if (loosened) {
            parking.revive(row);
        }
    }

    private static void countRow(Ask.Row row, int change) {
        row.ask.applicant.rows += change;
        if (row.known && row.isRack()) {
            row.ask.knownRacks += change;
        } else if (row.known) {
            row.ask.knownHosts += change;
        }
    }

    private static boolean isOpen(Ask ask) {
        return ask == (ask.master ? ask.applicant.masterAsk : ask.applicant.asks.get(ask.key));
    }

    private void closeIfSpent(Ask ask) {
        if (ask.count() == 0 && ask.undelivered == 0 && (ask.places.isEmpty() || ask.master) && isOpen(ask)) {
            close(ask);
        }
    }

    void close(Ask ask) {
        if (ask.growth != null) {
            ask.growth.grant().growth = null;
        }
        ask.setCount(0);
        List.copyOf(ask.places.keySet()).forEach(place -> setPlace(ask, place, 0, true));
        parking.revive(ask.total);
        conditions.shapes.release(ask.shape);
        if (ask.master) {
            ask.applicant.masterAsk = null;
        } else {
            ask.applicant.asks.remove(ask.key);
        }
    }
}
