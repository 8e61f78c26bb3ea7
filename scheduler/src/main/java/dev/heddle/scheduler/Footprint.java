package dev.heddle.scheduler;

import dev.heddle.scheduler.resource.Resources;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The machines that some work already keeps in the cluster, and a way to find room on them. No machine is looked at twice
 * unless room has appeared there since, so a search costs O(1) over time.
 */
final class Footprint {
    /** An application has few sizes. One with more starts its trails afresh. */
    private static final int MAX_TRAILS = 8;

    private final Set<Machine> machines = new LinkedHashSet<>();
    private final Map<Resources, Trail> trails = new LinkedHashMap<>();

    /** The search for one size. Each machine is either a lead or is being watched. */
    static final class Trail {
        private final Set<Machine> leads;

        /** The asks that found nothing. */
        final Set<Ask> waiting = new LinkedHashSet<>();

        private Trail(Set<Machine> machines) {
            leads = new LinkedHashSet<>(machines);
        }

        void roomAppeared(Machine machine) {
            leads.add(machine);
        }
    }

    int size() {
        return machines.size();
    }

    void add(Machine machine) {
        if (machines.add(machine)) {
            trails.values().forEach(trail -> trail.leads.add(machine));
        }
    }

    void remove(Machine machine) {
        machines.remove(machine);
    }

    /** The machine that has had room for the longest, so that one fills before the next is begun. */
    @Nullable
    Machine find(Ask ask, Predicate<Machine> acceptable) {
        Trail trail = trail(ask);
        for (Iterator<Machine> leads = trail.leads.iterator(); leads.hasNext(); leads.remove()) {
            Machine machine = leads.next();
            if (!machine.isOpen()) {
                machines.remove(machine);
            } else if (machines.contains(machine)) {
                if (ask.shape.size().fitsIn(machine.offer()) && acceptable.test(machine)) {
                    return machine;
                }
                machine.watchedBy(trail);
            }
        }
        return null;
    }

    Trail trail(Ask ask) {
        Trail trail = trails.get(ask.shape.size());
        if (trail == null) {
            if (trails.size() == MAX_TRAILS) {
                trails.clear();
            }
            trail = new Trail(machines);
            trails.put(ask.shape.size(), trail);
        }
        return trail;
    }
}
