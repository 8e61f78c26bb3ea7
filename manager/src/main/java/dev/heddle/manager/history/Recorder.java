package dev.heddle.manager.history;

import dev.heddle.cluster.id.ApplicationKey;
import dev.heddle.cluster.view.EndedContainer;
import dev.heddle.manager.published.Published;
import dev.heddle.manager.writer.Threads;
import dev.heddle.store.history.Entry;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.commons.collections4.ListUtils;

/** Turns news into entries of history, gathering each application's containers into few. One thread at a time calls it. */
public final class Recorder {
    private static final int CONTAINERS_IN_AN_ENTRY = 1_000;
    private static final Duration GATHERING = Duration.ofSeconds(30);

    /** Of one application. Past it, only masters and failures are kept, and only so many of those. */
    private static final int MAX_CONTAINERS = 100_000;

    private static final int MAX_FURTHER_FAILURES = 10_000;

    private static final class Gathered {
        final List<EndedContainer> containers = new ArrayList<>();
        long sinceMillis;
        int kept;
    }

    private final Archive archive;
    private final Published published;
    private final Map<ApplicationKey, Gathered> gathering = new HashMap<>();

    public Recorder(Archive archive, Published published) {
        this.archive = archive;
        this.published = published;
    }

    /** With {@code last}, nothing is held back. */
    public synchronized void record(Chronicle.News news, boolean last) {
        long now = Threads.steadyMillis();
        news.containers().forEach(container -> gather(container, now));
        List<Entry> entries = new ArrayList<>();
        gathering.entrySet().removeIf(each -> {
            boolean over = published
                    .application(each.getKey())
                    .map(status -> status.state().ended())
                    .orElse(true);
            List<EndedContainer> containers = each.getValue().containers;
            if (over
                    || last
                    || containers.size() >= CONTAINERS_IN_AN_ENTRY
                    || now - each.getValue().sinceMillis >= GATHERING.toMillis()) {
                ListUtils.partition(containers, CONTAINERS_IN_AN_ENTRY)
                        .forEach(some -> entries.add(new Entry.Containers(List.copyOf(some))));
                containers.clear();
            }
            return over;
        });
        long horizon = archive.horizonMillis();
        news.entries().stream()
                .filter(entry -> !(entry instanceof Entry.Application old
                        && old.status().stored().endedMillis() < horizon))
                .forEach(entries::add);
        archive.add(entries);
    }

    private void gather(EndedContainer container, long now) {
        Gathered gathered = gathering.computeIfAbsent(container.info().id().application(), id -> new Gathered());
        if (gathered.kept < MAX_CONTAINERS
                || container.info().master()
                || (container.exit().isFailure() && gathered.kept < MAX_CONTAINERS + MAX_FURTHER_FAILURES)) {
            gathered.sinceMillis = gathered.containers.isEmpty() ? now : gathered.sinceMillis;
            gathered.containers.add(container);
            gathered.kept++;
        }
    }
}
