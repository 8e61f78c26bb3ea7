package dev.heddle.fleet.orders;

import dev.heddle.fleet.bundle.Release;
import dev.heddle.fleet.config.Target;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/**
 * All that is decided about a target, in one signed record that is replaced whole. Whoever reads it can carry on from it.
 *
 * @param serial rises with each change, so that a host can refuse old orders
 * @param attempt rises with each rollout and each turn back; a host tries a version once in each
 * @param settled the version that the last rollout left; null before the first
 * @param earlier the versions before that, oldest first
 * @param failure why the last rollout went back; null if it did not
 * @param history oldest first
 */
public record Orders(
        long serial,
        long attempt,
        @Nullable Release settled,
        List<Release> earlier,
        @Nullable Rollout rollout,
        @Nullable String failure,
        SortedMap<String, Departure> departures,
        List<Event> history) {
    public static final Orders NONE = new Orders(0, 0, null, List.of(), null, null, new TreeMap<>(), List.of());

    private static final int MAX_HISTORY = 200;
    private static final int MAX_EVENT_LENGTH = 1500;

    /** The number counts a target's events from 1. */
    public record Event(long number, long atMillis, String text) {}

    public static String key(Target target) {
        return "targets/" + target + "/orders";
    }

    /** The target's one wanted version. */
    public @Nullable Release wanted() {
        return rollout == null || rollout.isReturning() ? settled : rollout.candidate();
    }

    /** What a host is to run now. One that is new during a rollout gets the settled version, so a bad one cannot stop growth. */
    public @Nullable Release wantedOn(String host) {
        boolean isAhead =
                rollout != null && (rollout.ahead().contains(host) || (settled == null && !rollout.isReturning()));
        return rollout != null && isAhead ? rollout.candidate() : settled;
    }

    public boolean isDrainedByManager() {
        return (settled != null && settled.drainedByManager())
                || (rollout != null && rollout.candidate().drainedByManager());
    }

    public Orders next() {
        return new Orders(serial + 1, attempt, settled, earlier, rollout, failure, departures, history);
    }

    public Orders nextAttempt() {
        return new Orders(serial, attempt + 1, settled, earlier, rollout, failure, departures, history);
    }

    public Orders with(Rollout moved) {
        return new Orders(serial, attempt, settled, earlier, moved, null, departures, history);
    }

    /** Ends the rollout. */
    public Orders settle(@Nullable Release release, List<Release> before, @Nullable String cause) {
        return new Orders(serial, attempt, release, List.copyOf(before), null, cause, departures, history);
    }

    /** Sets a host's departure, or with null removes it. */
    public Orders with(String host, @Nullable Departure departure) {
        SortedMap<String, Departure> changed = new TreeMap<>(departures);
        changed.compute(host, (id, old) -> departure);
        return new Orders(serial, attempt, settled, earlier, rollout, failure, changed, history);
    }

    public Orders note(Instant now, String text) {
        List<Event> longer =
                new ArrayList<>(history.subList(Math.max(0, history.size() + 1 - MAX_HISTORY), history.size()));
        longer.add(
                new Event(lastEventNumber() + 1, now.toEpochMilli(), StringUtils.abbreviate(text, MAX_EVENT_LENGTH)));
        return new Orders(serial, attempt, settled, earlier, rollout, failure, departures, longer);
    }

    public long lastEventNumber() {
        return history.isEmpty() ? 0 : history.get(history.size() - 1).number();
    }
}
