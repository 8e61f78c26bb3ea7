package dev.heddle.scheduler;

import dev.heddle.scheduler.queue.Tuning;
import dev.heddle.scheduler.resource.Resources;
import java.util.Deque;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Chooses the machine for an ask: one of its hosts, then after a wait one of its racks, then after another any. */
final class Placement {
    /** A place with more machines than this is searched through the index instead of one by one. */
    private static final int SMALL_PLACE = 128;

    private final Topology topology;
    private final Parking parking;
    private final GpuPacker gpus;
    private final Gathering gathering;
    private final Conditions conditions;

    Placement(Topology topology, Parking parking, GpuPacker gpus, Gathering gathering, Conditions conditions) {
        this.gathering = gathering;
        this.gpus = gpus;
        this.topology = topology;
        this.parking = parking;
        this.conditions = conditions;
    }

    /** A machine with room, in a place that the ask names or else in {@code partition}. */
    @Nullable
    Machine find(Ask ask, Partition partition) {
        if (!ask.places.isEmpty()) {
            Machine near = follow(ask.hostLeads, partition);
            if (near == null && conditions.now >= takesRacksAt(ask)) {
                near = follow(ask.rackLeads, partition);
            }
            if (near != null || conditions.now < takesAnyAt(ask)) {
                return near;
            }
        }
        if (!ask.total.relax) {
            return null;
        }
        return gathering.governs(ask, partition)
                ? gathering.find(ask, partition, machine -> accepts(ask, machine))
                : search(ask, partition, machine -> accepts(ask, machine));
    }

    /** Sets aside an ask for which {@link #find} found nothing. */
    void park(Ask ask) {
        long retryAt = conditions.now + Parking.RETRY_MILLIS;
        long widensAt = conditions.now < takesRacksAt(ask) ? takesRacksAt(ask) : takesAnyAt(ask);
        if (widensAt > conditions.now) {
            retryAt = Math.min(retryAt, widensAt);
        } else if (!ask.master && gathering.governs(ask, ask.seat.partition)) {
            ask.seat.footprint().trail(ask).waiting.add(ask);
        } else if (ask.total.relax) {
            parking.watch(ask.total);
        }
        parking.park(ask, retryAt);
    }

    /** Whether a parked ask leaves room that it would accept, so that nodes can empty. */
    boolean holdsBack(Ask ask) {
        Partition partition = ask.seat.partition;
        return gathering.governs(ask, partition)
                && partition.index.fullest(ask.shape, machine -> accepts(ask, machine)) != null;
    }

    /** Whether the ask would take the machine, given room and time. */
    boolean accepts(Ask ask, Machine machine) {
        if (ask.growth != null) {
            return machine == ask.growth.grant().machine;
        }
        Set<String> avoided = ask.master ? ask.applicant.masterAvoids : ask.applicant.blacklist;
        if (!avoided.isEmpty()
                && (avoided.contains(machine.host)
                        || avoided.contains(machine.rack)
                        || avoided.contains(machine.name))) {
            return false;
        }
        if (ask.constraint != null && !topology.satisfies(ask.constraint, machine, ask.applicant)) {
            return false;
        }
        if (ask.places.isEmpty()) {
            return ask.total.relax;
        }
        Ask.Row rack = ask.places.get(machine.rack);
        return ask.places.containsKey(machine.host) || (rack != null ? rack.relax : ask.total.relax);
    }

    /** Some machines of its own partition, with or without room, that are large enough for the ask and that it accepts. */
    List<Machine> candidates(Ask ask, int limit) {
        Partition partition = ask.seat.partition;
        Stream<Machine> machines = ask.total.relax
                ? partition.index.sample(ask.shape.size(), limit).stream()
                : ask.places.keySet().stream()
                        .flatMap(place -> topology.in(place).stream())
                        .distinct();
        return machines.filter(machine -> machine.partition == partition
                        && ask.shape.size().fitsIn(machine.capacity)
                        && accepts(ask, machine))
                .limit(limit)
                .toList();
    }

    long takesAnyAt(Ask ask) {
        return takesRacksAt(ask)
                + (ask.knownRacks == 0
                        ? 0
                        : millis(conditions.tuning().locality().forRack(), ask));
    }

    private long takesRacksAt(Ask ask) {
        return ask.since
                + (ask.knownHosts == 0
                        ? 0
                        : millis(conditions.tuning().locality().forHost(), ask));
    }

    private long millis(Tuning.Delay delay, Ask ask) {
        return delay.millis(ask.seat.partition.index.size(), conditions.heartbeat);
    }

    /** A lead with no room goes to watch its place, so no row is looked at twice unless something has changed there. */
    private @Nullable Machine follow(Deque<Ask.Row> leads, Partition partition) {
        for (Ask.Row row = leads.peek(); row != null; row = leads.peek()) {
            if (row.count > 0) {
                Machine machine = within(row, partition);
                if (machine != null) {
                    return machine;
                }
                parking.watch(row);
            }
            leads.remove();
        }
        return null;
    }

    private @Nullable Machine within(Ask.Row row, Partition partition) {
        Ask ask = row.ask;
        Set<Machine> machines = topology.in(row.place);
        if (row.isRack() && !row.relax) {
            return null;
        }
        if (machines.size() > SMALL_PLACE) {
            return search(ask, partition, machine -> machines.contains(machine) && accepts(ask, machine));
        }
        Machine best = null;
        double bestScore = Double.POSITIVE_INFINITY;
        for (Machine machine : machines) {
            Resources offer = machine.offer();
            if (ask.mayUse(machine) && ask.shape.size().fitsIn(offer) && accepts(ask, machine)) {
                double score = score(ask, machine, offer);
                if (score < bestScore) {
                    best = machine;
                    bestScore = score;
                }
            }
        }
        return best;
    }

    /** The index's own order, lowest first; and nothing is borrowed while the ask's own partition has room. */
    private double score(Ask ask, Machine machine, Resources offer) {
        Resources capacity = conditions.counted(machine.capacity);
        double emptiness = offer.dominantShareOf(capacity);
        double borrowing = machine.partition == ask.seat.partition ? 0 : 4;
        if (spreads(ask)) {
            return borrowing - emptiness;
        }
        boolean lopsided = conditions.tuning().packing().enabled() && !Balance.suits(ask.shape.size(), offer, capacity);
        return borrowing + (lopsided ? 2 : 0) + emptiness;
    }

    private @Nullable Machine search(Ask ask, Partition partition, Predicate<Machine> acceptable) {
        Machine found = partition.index.find(ask.shape, spreads(ask), acceptable);
        return found != null && gpus.hasStakeIn(found) && !spreads(ask)
                ? gpus.choose(ask.shape, partition, acceptable)
                : found;
    }

    private static boolean spreads(Ask ask) {
        return ask.applicant.queue.spec.spread();
    }
}
