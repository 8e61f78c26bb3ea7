package dev.heddle.manager.usage;

import dev.heddle.autoscale.size.Job;
import dev.heddle.autoscale.size.JobKey;
import dev.heddle.autoscale.size.Run;
import dev.heddle.store.Change;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The recurring jobs that ran most recently. Any thread may call it. */
final class Histories {
    private final int limit;
    private final Map<JobKey, Change.History> leastRecentFirst = new LinkedHashMap<>();
    private int nextSlot;

    Histories(List<Change.History> stored, int limit) {
        this.limit = limit;
        stored.stream()
                .sorted(Comparator.comparingLong(history -> history.job().runs().stream()
                        .mapToLong(Run::startedMillis)
                        .max()
                        .orElse(0)))
                .forEach(history -> leastRecentFirst.put(history.job().key(), history));
        nextSlot = stored.stream().mapToInt(Change.History::slot).max().orElse(-1) + 1;
    }

    /** With no runs, if it is unknown. */
    synchronized Job of(JobKey key) {
        Change.History history = leastRecentFirst.get(key);
        return history == null ? new Job(key, "", List.of()) : history.job();
    }

    synchronized List<Job> all() {
        return leastRecentFirst.values().stream().map(Change.History::job).toList();
    }

    /** Returns the record to store. At the limit, a new job takes the slot of the one that has rested longest. */
    synchronized Change.History add(JobKey key, String type, Run run) {
        Job job = of(key).with(run, type);
        Change.History replaced = leastRecentFirst.remove(key);
        if (replaced == null && leastRecentFirst.size() >= limit) {
            replaced =
                    leastRecentFirst.remove(leastRecentFirst.keySet().iterator().next());
        }
        Change.History history = new Change.History(replaced == null ? nextSlot++ : replaced.slot(), job);
        leastRecentFirst.put(key, history);
        return history;
    }
}
