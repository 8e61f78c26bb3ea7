package dev.heddle.scheduler;

import dev.heddle.scheduler.ask.AskRow;
import dev.heddle.scheduler.ask.Role;
import dev.heddle.scheduler.queue.Caller;
import dev.heddle.scheduler.queue.QueuePlan;
import dev.heddle.scheduler.queue.Tuning;
import dev.heddle.scheduler.reason.Reason;
import dev.heddle.scheduler.reason.RefusedException;
import dev.heddle.scheduler.reason.RefusedException.Code;
import dev.heddle.scheduler.resource.ResourceTypes;
import dev.heddle.scheduler.resource.Resources;
import dev.heddle.scheduler.view.Load;
import dev.heddle.scheduler.view.QueueStatus;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Decides who gets what, and where. One thread calls it. Calls only take note; {@link #pass} and {@link #tick} decide. A
 * call that throws {@link RefusedException} has changed nothing.
 */
public final class Scheduler {
    /** Hosts and racks on one application's blacklist. */
    private static final int MAX_BLACKLIST = 100_000;

    private final Conditions conditions;
    private final QueueTree queues;
    private final QueueChoice choice;
    private final Parking parking = new Parking();
    private final Partitions partitions;
    private final Sizes sizes;
    private final Asks asks;
    private final Placement placement;
    private final Books books;
    private final Gangs gangs;
    private final Gate gate;
    private final Pass pass;
    private final Reserver reserver;
    private final Preemptor preemptor;
    private final Explainer explainer;
    private final Watchdog watchdog;
    private final Machines machines;
    private final Resizer resizer;
    private final Overflow overflow;
    private final Set<Applicant> applicants = new LinkedHashSet<>();
    private List<Decision> decisions = new ArrayList<>();

    public Scheduler(ResourceTypes types, QueuePlan plan, Duration heartbeat, Workers workers) {
        conditions = new Conditions(types, plan, heartbeat);
        queues = new QueueTree(conditions, this::forget);
        choice = new QueueChoice(queues, conditions);
        partitions = new Partitions(queues.root, parking, conditions);
        sizes = new Sizes(conditions);
        Topology topology = new Topology();
        Gathering gathering = new Gathering(conditions);
        placement = new Placement(topology, parking, new GpuPacker(workers, conditions), gathering, conditions);
        asks = new Asks(partitions, sizes, topology, parking, conditions);
        books = new Books(asks, topology, gathering, conditions);
        gangs = new Gangs(partitions, placement, books, sizes, conditions);
        gate = new Gate(gangs, conditions);
        pass = new Pass(partitions, placement, books, gangs);
        reserver = new Reserver(placement, conditions);
        preemptor = new Preemptor(placement, new Victims(partitions, conditions), conditions);
        explainer = new Explainer(gate, gangs, placement, topology, conditions);
        watchdog = new Watchdog(explainer, conditions);
        machines = new Machines(partitions, topology, sizes, gangs, conditions);
        resizer = new Resizer(asks, books, sizes, conditions);
        overflow = new Overflow(partitions, asks, conditions);
    }

    /** Sets the time, in steady milliseconds, for the calls that follow. */
    public void advanceTo(long now) {
        conditions.now = now;
    }

    public Machines machines() {
        return machines;
    }

    public Resizer resizer() {
        return resizer;
    }

    public Overflow overflow() {
        return overflow;
    }

    public Tuning tuning() {
        return conditions.tuning();
    }

    /** Admits and grants all that can be. */
    public List<Decision> pass() {
        parking.wakeThoseDue(conditions.now);
        gate.review();
        pass.run(decisions);
        return drain();
    }

    /** The work that looks at everybody, and so is done once a second, after a pass. Another pass should follow. */
    public List<Decision> tick() {
        for (Partition partition : partitions.all()) {
            if (partition.root.seatCount > 0) {
                partition.refresh();
                Entitlements.compute(partition);
                List<Seat> seats = partition.root.seatsBelow().toList();
                preemptor.tick(partition, seats, decisions);
                reserver.tick(partition, seats);
            }
        }
        gangs.tick(decisions);
        gate.reviewAll();
        watchdog.tick(queues.root, decisions);
        queues.removeIdle();
        return drain();
    }

    public void replacePlan(QueuePlan plan) {
        Set<Queue> busy =
                queues.root.subtree().filter(queue -> queue.applications > 0).collect(Collectors.toSet());
        queues.check(plan.root(), busy);
        applicants.forEach(this::unseat);
        conditions.plan = plan;
        queues.replace(plan.root(), busy);
        applicants.forEach(this::seat);
        for (Partition partition : partitions.all()) {
            partition.invalidate();
            partition.index.reassess();
        }
    }

    /** Says which labels there are, and whether each is exclusive. No open machine may carry one that goes. */
    public void definePartitions(Map<String, Boolean> exclusive) {
        partitions.define(exclusive);
        applicants.forEach(asks::reconsider);
    }

    /** Places an application in a queue. It asks for nothing until {@link #beginAttempt}. */
    public Applicant submit(Caller caller, String requestedQueue, Applicant.Terms terms) {
        Queue queue = choice.choose(caller, terms.name(), requestedQueue);
        return undoingNewQueue(queue, () -> {
            QueueChoice.checkTakes(queue, caller, List.of());
            asks.check(terms, queue, terms.master(), 0);
            return enter(terms, queue);
        });
    }

    /** Puts a stored application back in its queue, whatever the limits now say. */
    public Applicant restore(String queuePath, Applicant.Terms terms, boolean admitted) {
        Queue queue = choice.leaf(queuePath, true);
        Applicant applicant = undoingNewQueue(queue, () -> enter(terms, queue));
        if (admitted) {
            gate.admit(applicant);
        }
        return applicant;
    }

    /** Asks for the application's master, if it has one, on a machine whose name, host and rack are not among those avoided. */
    public void beginAttempt(Applicant applicant, Set<String> avoided) {
        applicant.masterAvoids = avoided;
        gangs.begin(applicant);
        if (!applicant.terms.master().isEmpty()) {
            asks.askForMaster(applicant);
        }
    }

    /** Goes on with an attempt whose master already has its place, after a restart. */
    public void resumeAttempt(Applicant applicant) {
        gangs.begin(applicant);
    }

    /** Lets the application's master go to the machines that it has avoided. */
    public void stopAvoiding(Applicant applicant) {
        if (!applicant.masterAvoids.isEmpty()) {
            applicant.masterAvoids = Set.of();
            asks.reconsider(applicant);
        }
    }

    /** Drops every ask and the blacklist. Grants are the caller's to release, or to keep for the next attempt. */
    public void endAttempt(Applicant applicant) {
        asks.closeAll(applicant);
        gangs.dissolve(applicant);
        applicant.blacklist.clear();
    }

    /** Forgets an application that has no asks and no grants left. */
    public void remove(Applicant applicant) {
        if (applicant.containers != 0) {
            throw new IllegalStateException(applicant.id + " still holds " + applicant.containers + " grants");
        }
        unseat(applicant);
        applicant.admitted = false;
        applicants.remove(applicant);
    }

    public void move(Applicant applicant, Caller caller, String queueName) {
        Queue queue = choice.leaf(queueName, false);
        QueueChoice.checkTakes(queue, caller, applicant.queue.lineage());
        applicant.seats.stream()
                .filter(seat -> seat.partition != partitions.guests)
                .forEach(seat -> Asks.checkAccess(queue, seat.partition));
        Gate.checkMove(applicant, queue);
        unseat(applicant);
        applicant.queue = queue;
        seat(applicant);
    }

    public void setPriority(Applicant applicant, int priority) {
        gate.leave(applicant);
        applicant.priority = Math.min(priority, tuning().maxPriority());
        gate.enter(applicant);
        applicant.seats.forEach(Seat::rerankUpward);
    }

    public boolean administersQueueOf(Applicant applicant, Caller caller) {
        return QueueChoice.administers(applicant.queue, caller);
    }

    /** Refuses what {@link #ask} must not be given. */
    public void checkAsk(Applicant applicant, List<AskRow> rows, List<String> blacklist) {
        if (blacklist.contains(AskRow.ANYWHERE)) {
            throw new RefusedException(
                    Code.INVALID_BLACKLIST,
                    "%s tried to blacklist *, which is every node. Name hosts or racks.".formatted(applicant.id));
        }
        if (!blacklist.isEmpty() && applicant.blacklist.size() + blacklist.size() > MAX_BLACKLIST) {
            throw new RefusedException(
                    Code.INVALID_BLACKLIST,
                    "%s would blacklist more than %d hosts and racks. Remove some first."
                            .formatted(applicant.id, MAX_BLACKLIST));
        }
        if (!rows.isEmpty()) {
            asks.check(applicant.terms, applicant.queue, rows, applicant.rows + applicant.asks.size());
        }
    }

    /** Takes note of a master's wishes. All that it can decide is that a gang is impossible. */
    public List<Decision> ask(
            Applicant applicant, List<AskRow> rows, List<String> blacklist, List<String> unblacklist) {
        applicant.blacklist.addAll(blacklist);
        if (!unblacklist.isEmpty()) {
            unblacklist.forEach(applicant.blacklist::remove);
            asks.reconsider(applicant);
        }
        if (!rows.isEmpty()) {
            asks.update(applicant, rows);
            if (applicant.formation != null) {
                gangs.asksChanged(applicant, decisions);
                gate.reviewAll();
            }
        }
        return drain();
    }

    /** The master has heard of the grant, so its loss no longer puts the ask back. */
    public void delivered(Grant grant) {
        asks.delivered(grant);
    }

    public void release(Grant grant) {
        books.release(grant);
    }

    /** Books a container that already runs, whatever the limits say. */
    public Grant adopt(Applicant applicant, Machine machine, String partition, Grant.Facts facts) {
        gate.admit(applicant);
        if (!facts.master()) {
            gangs.dissolve(applicant);
        }
        boolean guest = partition.isEmpty() && machine.partition.shared;
        Seat seat = applicant.seat(
                guest ? partitions.guests : Objects.requireNonNullElse(partitions.find(partition), machine.partition));
        Grant grant = new Grant(
                seat,
                machine,
                facts,
                conditions.charge(
                        facts.size(),
                        applicant,
                        Role.of(facts.master(), facts.key().priority())),
                conditions.now);
        books.enter(grant);
        return grant;
    }

    /** What the application could still be granted: the least of what its user, its queues and the nodes have left. */
    public Resources headroom(Applicant applicant) {
        Resources headroom = Resources.NONE;
        for (Seat seat : applicant.seats) {
            if (seat.partition != partitions.guests) {
                headroom = headroom.plus(seat.headroom());
            }
        }
        return headroom;
    }

    public Resources largestContainer(Applicant applicant) {
        return sizes.largest(applicant.queue);
    }

    public Resources largestContainer() {
        return sizes.largest(queues.root);
    }

    public List<Reason> why(Applicant applicant) {
        return explainer.why(applicant);
    }

    /** Nothing waits in a partition that does not exist. */
    public Load load(String partitionName) {
        Partition partition = partitions.find(partitionName);
        return partition == null ? Load.NONE : new Shortfall(partition, gate, placement, conditions).read();
    }

    public QueueStatus queues() {
        return QueueReport.of(queues.root, partitions, tuning());
    }

    private Applicant enter(Applicant.Terms terms, Queue queue) {
        Optional<AskRow> master =
                terms.master().stream().filter(AskRow::isTotal).findFirst();
        Partition home = master.map(row -> asks.partitionOf(row, terms, queue))
                .orElseGet(() -> asks.defaultPartition(terms, queue));
        Applicant applicant = new Applicant(terms, queue, home, conditions);
        applicant.priority = Math.min(
                Objects.requireNonNullElse(
                        terms.priority(), queue.spec.admission().defaultPriority()),
                tuning().maxPriority());
        applicant.masterCharge = master.map(row -> conditions.charge(sizes.normalise(row.size(), queue), terms))
                .orElse(Resources.NONE);
        if (queue.madeOnDemand && queue.applications == 0) {
            partitions.all().forEach(Partition::invalidate);
        }
        applicant.seat(home);
        applicants.add(applicant);
        gate.enter(applicant);
        if (gate.followsParent(applicant)) {
            gate.admit(applicant);
        }
        return applicant;
    }

    private Applicant undoingNewQueue(Queue queue, Supplier<Applicant> entry) {
        try {
            return entry.get();
        } catch (RefusedException refusal) {
            queues.removeIfUnused(queue);
            throw refusal;
        }
    }

    /** Takes the application's books out of its queue. Promises are dropped, not carried: the next tick makes them anew. */
    private void unseat(Applicant applicant) {
        Stream.concat(
                        applicant.allAsks().flatMap(ask -> ask.reservations.stream()),
                        applicant.marked.stream().map(grant -> grant.markedFor))
                .filter(Objects::nonNull)
                .distinct()
                .toList()
                .forEach(Reservation::cancel);
        applicant.seats.forEach(Seat::detach);
        gate.leave(applicant);
    }

    private void seat(Applicant applicant) {
        applicant.seats.forEach(seat -> seat.attach(seat.partition.account(applicant.queue)));
        gate.enter(applicant);
    }

    private void forget(Queue queue) {
        for (Partition partition : partitions.all()) {
            partition.forget(queue);
            partition.invalidate();
        }
    }

    private List<Decision> drain() {
        if (decisions.isEmpty()) {
            return List.of();
        }
        List<Decision> drained = decisions;
        decisions = new ArrayList<>();
        return drained;
    }
}
