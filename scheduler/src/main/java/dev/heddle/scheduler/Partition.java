package dev.heddle.scheduler;

import dev.heddle.scheduler.resource.Resources;
import dev.heddle.scheduler.resource.Tally;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;

/** The machines that carry one label, and every queue's books for them. */
final class Partition {
    final String name;
    final NodeIndex index;
    final Account root;
    final GpuDemand gpuDemand = new GpuDemand();
    final Footprint mastersNodes = new Footprint();
    final Set<Reservation> reservations = new LinkedHashSet<>();

    /** Reservations on whose machines room has come free since the last pass. */
    final Set<Reservation> ripening = new LinkedHashSet<>();

    private final Conditions conditions;
    private final Parking parking;
    private final Map<Queue, Account> accounts = new HashMap<>();
    private final Tally capacity;
    private final Tally occupied;

    /** Whether its idle room is lent to asks for the default partition. */
    boolean shared;

    /** The counted part of its size, against which shares are measured. */
    Resources measure = Resources.NONE;

    long lastGrantAt = Long.MIN_VALUE;

    private boolean stale = true;

    Partition(String name, Queue rootQueue, Parking parking, Conditions conditions) {
        this.name = name;
        this.parking = parking;
        this.conditions = conditions;
        index = new NodeIndex(conditions);
        capacity = new Tally(conditions.types);
        occupied = new Tally(conditions.types);
        root = new Account(rootQueue, this, null, conditions);
    }

    Resources total() {
        return capacity.value();
    }

    Resources free() {
        return total().less(occupied.value());
    }

    /** The queue's books. The guests have one account for everybody. */
    Account account(Queue queue) {
        if (queue.parent == null || root.queue.spec.isLeaf()) {
            return root;
        }
        Account account = accounts.get(queue);
        if (account == null) {
            account = new Account(queue, this, account(queue.parent), conditions);
            accounts.put(queue, account);
        }
        return account;
    }

    void forget(Queue queue) {
        accounts.remove(queue);
    }

    /** Takes note that the size, the queues or which of them are active has changed. */
    void invalidate() {
        stale = true;
    }

    /** Brings guarantees, maxima and ranks up to date. Putting it off until they are needed makes a burst of changes cost one. */
    void refresh() {
        if (stale) {
            stale = false;
            measure = conditions.counted(total());
            Allotments.resolve(this, conditions.types);
            root.rerankAll();
        }
    }

    void open(Machine machine) {
        index.add(machine);
        capacity.add(machine.capacity, 1);
        occupied.add(machine.charged(), 1);
        parking.roomAppeared(machine);
        invalidate();
    }

    void close(Machine machine) {
        machine.reservations.forEach(Reservation::cancel);
        index.remove(machine);
        mastersNodes.remove(machine);
        capacity.add(machine.capacity, -1);
        occupied.add(machine.charged(), -1);
        invalidate();
    }

    void occupy(Machine machine, Grant grant) {
        machine.add(grant);
        lastGrantAt = conditions.now;
        if (machine.isOpen()) {
            occupied.add(grant.charged, 1);
            index.update(machine);
        }
    }

    void vacate(Machine machine, Grant grant) {
        machine.remove(grant);
        if (machine.isOpen()) {
            occupied.add(grant.charged, -1);
            roomAppeared(machine);
        }
    }

    void roomAppeared(Machine machine) {
        index.update(machine);
        parking.roomAppeared(machine);
        if (machine.isReserved()) {
            ripening.addAll(machine.reservations);
        }
    }
}
