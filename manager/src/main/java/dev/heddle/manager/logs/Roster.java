package dev.heddle.manager.logs;

import dev.heddle.api.ApplicationDetail;
import dev.heddle.api.ApplicationView;
import dev.heddle.api.AttemptView;
import dev.heddle.api.ContainerView;
import dev.heddle.api.Operations;
import dev.heddle.api.Page;
import dev.heddle.yarn.logs.ContainerLogs;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The containers that the manager has named so far, and which of them may still write. For one thread. */
final class Roster {
    /** The manager counts a container that it has stopped as ended at once, while that still writes its last words. */
    private static final Duration LAST_WORDS = Duration.ofSeconds(5);

    private final Operations cluster;
    private final String application;
    private final @Nullable String only;
    private final Map<String, ContainerLogs> known = new TreeMap<>();
    private final Map<String, Instant> lastLive = new HashMap<>();
    private final Set<String> done = new HashSet<>();

    Roster(Operations cluster, String application, @Nullable String only) {
        this.cluster = cluster;
        this.application = application;
        this.only = only;
    }

    /** The application's state is read before its containers, so that none is missed once it has ended. */
    ApplicationView survey() {
        ApplicationDetail detail = cluster.application(application);
        for (AttemptView attempt : detail.attempts()) {
            AttemptView.Master master = attempt.master();
            if (master != null) {
                note(master.container(), master.nodeHttpAddress(), attempt.endedAtMillis() == null);
            }
        }
        for (ContainerView container : Page.<ContainerView>collect(page -> cluster.containers(application, page))) {
            note(container.id(), container.nodeHttpAddress(), container.state() != ContainerView.State.ENDED);
        }
        return detail.application();
    }

    private void note(String container, String agent, boolean isLive) {
        if ((only == null || only.equals(container))
                && (known.put(container, new ContainerLogs(container, agent)) == null || isLive)) {
            lastLive.put(container, Instant.now());
            done.remove(container);
        }
    }

    Collection<ContainerLogs> all() {
        return known.values();
    }

    /** Those that have not had their {@link #lastLook}. */
    List<ContainerLogs> toPoll() {
        return known.values().stream()
                .filter(logs -> !done.contains(logs.container()))
                .toList();
    }

    boolean isOver(ContainerLogs logs, Instant surveyed) {
        return lastLive.getOrDefault(logs.container(), surveyed)
                .plus(LAST_WORDS)
                .isBefore(surveyed);
    }

    void lastLook(ContainerLogs logs) {
        done.add(logs.container());
        lastLive.remove(logs.container());
    }
}
