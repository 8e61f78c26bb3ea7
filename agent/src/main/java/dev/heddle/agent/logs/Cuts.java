package dev.heddle.agent.logs;

import dev.heddle.agent.state.Fields;
import dev.heddle.agent.state.Shelf;
import java.io.IOException;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** The containers whose logs have been cut for the budget. Only in those do zeros at the start of a log mean a cut. */
public final class Cuts {
    private final Shelf shelf;
    private final Set<String> containers = ConcurrentHashMap.newKeySet();

    public Cuts(Shelf shelf) throws IOException {
        this.shelf = shelf;
        containers.addAll(shelf.readAll(fields -> fields.text("container")));
    }

    boolean has(String container) {
        return containers.contains(container);
    }

    void add(String container) {
        if (containers.add(container)) {
            shelf.tryPut(container, new Fields().with("container", container));
        }
    }

    void remove(String container) {
        if (containers.remove(container)) {
            shelf.remove(container);
        }
    }
}
