package dev.heddle.manager.published;

import dev.heddle.cluster.id.ApplicationKey;
import dev.heddle.cluster.view.EndedContainer;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The last of each application's containers that ran under this manager. Only the writer's thread calls it. */
public final class PastContainers {
    private static final int MAX_EACH = 1000;

    private final Map<ApplicationKey, Deque<EndedContainer>> byApplication = new HashMap<>();

    public void add(EndedContainer container) {
        Deque<EndedContainer> past =
                byApplication.computeIfAbsent(container.info().id().application(), id -> new ArrayDeque<>());
        if (past.size() == MAX_EACH) {
            past.removeFirst();
        }
        past.addLast(container);
    }

    /** Oldest first. */
    public List<EndedContainer> of(ApplicationKey id) {
        return List.copyOf(byApplication.getOrDefault(id, new ArrayDeque<>(0)));
    }

    /** Whether none has had to make room. */
    public boolean hasAll(ApplicationKey id) {
        return byApplication.getOrDefault(id, new ArrayDeque<>(0)).size() < MAX_EACH;
    }

    public void forget(ApplicationKey id) {
        byApplication.remove(id);
    }
}
