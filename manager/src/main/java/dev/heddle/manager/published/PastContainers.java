package dev.heddle.manager.published;

import dev.heddle.cluster.id.ApplicationKey;
import dev.heddle.cluster.view.EndedContainer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The last of each application's containers that ran under this manager. Only the writer's thread calls it. */
public final class PastContainers {
    private final Map<ApplicationKey, EndedRing> byApplication = new HashMap<>();

    public void add(EndedContainer container) {
        byApplication
                .computeIfAbsent(container.info().id().application(), id -> new EndedRing())
                .add(container);
    }

    /** Oldest first. */
    public List<EndedContainer> of(ApplicationKey id) {
        EndedRing past = byApplication.get(id);
        return past == null ? List.of() : past.all();
    }

    /** Whether none has had to make room. */
    public boolean hasAll(ApplicationKey id) {
        EndedRing past = byApplication.get(id);
        return past == null || !past.hasDroppedAny();
    }

    public void forget(ApplicationKey id) {
        byApplication.remove(id);
    }
}
