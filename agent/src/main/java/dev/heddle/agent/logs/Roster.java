package dev.heddle.agent.logs;

import dev.heddle.agent.state.Fields;
import dev.heddle.agent.state.Shelf;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import org.apache.hadoop.yarn.api.records.ContainerId;

/**
 * Which containers may still write logs, and which the {@link UploadPolicy} passes over. An ending is forgotten long before
 * its application ends, so that verdict is stored. Any thread may call it.
 */
public final class Roster {
    private final Shelf shelf;

    /** With whether the policy keeps it for now. */
    private final Map<ContainerId, Boolean> live = new ConcurrentHashMap<>();

    private final Set<ContainerId> passed = ConcurrentHashMap.newKeySet();

    public Roster(Shelf shelf) throws IOException {
        this.shelf = shelf;
        passed.addAll(shelf.readAll(fields -> ContainerId.fromString(fields.text("container"))));
    }

    void started(ContainerId container, boolean isKept) {
        live.put(container, isKept);
    }

    void ended(ContainerId container, boolean isKept) {
        if (!isKept) {
            passed.add(container);
            shelf.tryPut(container.toString(), new Fields().with("container", container.toString()));
        }
        live.remove(container);
    }

    public boolean isLive(ContainerId container) {
        return live.containsKey(container);
    }

    boolean isKept(ContainerId container) {
        Boolean forNow = live.get(container);
        return forNow == null ? !passed.contains(container) : forNow;
    }

    void forget(Predicate<ContainerId> gone) {
        for (ContainerId container : List.copyOf(passed)) {
            if (gone.test(container) && passed.remove(container)) {
                shelf.remove(container.toString());
            }
        }
    }
}
