package dev.heddle.scheduler;

import dev.heddle.scheduler.ask.AskRow;
import dev.heddle.scheduler.resource.Resources;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;

/**
 * Asks whose shape fits somewhere, but on no machine that they accept. They leave the competition until room appears in
 * a place that they watch, or their time to look further afield has come.
 */
final class Parking {
    /** Constraints and limits can loosen without any room appearing, so no ask is parked for longer than this. */
    static final long RETRY_MILLIS = 1000;

    private final Map<String, Set<Ask.Row>> watchers = new HashMap<>();
    private final NavigableSet<Ask> parked =
            new TreeSet<>(Comparator.<Ask>comparingLong(ask -> ask.retryAt).thenComparingLong(ask -> ask.serial));

    void park(Ask ask, long retryAt) {
        parked.remove(ask);
        ask.parked = true;
        ask.retryAt = retryAt;
        parked.add(ask);
        ask.refresh();
    }

    void wake(Ask ask) {
        if (ask.parked) {
            parked.remove(ask);
            ask.parked = false;
            ask.refresh();
        }
    }

    void wakeThoseDue(long now) {
        while (!parked.isEmpty() && parked.first().retryAt <= now) {
            wake(parked.first());
        }
    }

    void watch(Ask.Row row) {
        row.watching = true;
        watchers.computeIfAbsent(row.place, place -> new LinkedHashSet<>()).add(row);
    }

    void unwatch(Ask.Row row) {
        if (row.watching) {
            row.watching = false;
            watchers.computeIfPresent(row.place, (place, rows) -> rows.remove(row) && rows.isEmpty() ? null : rows);
        }
    }

    /** Makes the row a lead again, and its ask a competitor. */
    void revive(Ask.Row row) {
        if (row.watching) {
            unwatch(row);
            if (row != row.ask.total) {
                row.leads().add(row);
            }
        }
        wake(row.ask);
    }

    void roomAppeared(Machine machine) {
        if (machine.watchers != null) {
            for (Footprint.Trail trail : machine.watchers) {
                trail.roomAppeared(machine);
                trail.waiting.forEach(this::wake);
                trail.waiting.clear();
            }
            machine.watchers = null;
        }
        if (!watchers.isEmpty()) {
            Resources offer = machine.offer();
            tell(machine.host, machine, offer);
            tell(machine.rack, machine, offer);
            tell(AskRow.ANYWHERE, machine, offer);
        }
    }

    private void tell(String place, Machine machine, Resources offer) {
        Set<Ask.Row> rows = watchers.get(place);
        if (rows != null) {
            rows.stream()
                    .filter(row -> row.ask.shape.size().fitsIn(offer) && row.ask.mayUse(machine))
                    .toList()
                    .forEach(this::revive);
        }
    }
}
