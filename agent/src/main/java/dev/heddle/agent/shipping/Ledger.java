package dev.heddle.agent.shipping;

import dev.heddle.agent.state.Fields;
import dev.heddle.agent.state.Shelf;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import org.apache.hadoop.yarn.api.records.ContainerId;

/** The cursors of each container, by {@link Cursor#keyOf}. Any thread may call it. */
final class Ledger {
    /** News of a delivery is stored with the next batch, which halves the writes. Losing it only has lines sent twice. */
    private record Page(Map<String, Cursor> current, Map<String, Cursor> stored) {}

    private static final Page BLANK = new Page(Map.of(), Map.of());

    private final Shelf shelf;
    private final Map<ContainerId, Page> pages = new ConcurrentHashMap<>();

    Ledger(Shelf shelf) throws IOException {
        this.shelf = shelf;
        shelf.readAll(Ledger::parse).forEach(page -> pages.put(page.getKey(), page.getValue()));
    }

    private static Map.Entry<ContainerId, Page> parse(Fields fields) {
        Map<String, Cursor> cursors = new HashMap<>();
        fields.group("log").groups().values().forEach(log -> cursors.put(log.text("key"), Cursor.from(log)));
        return Map.entry(ContainerId.fromString(fields.text("container")), new Page(cursors, cursors));
    }

    Map<String, Cursor> of(ContainerId container) {
        return pages.getOrDefault(container, BLANK).current();
    }

    /** Writes nothing for a container that is no longer {@code wanted}, which would bring back a forgotten record. */
    synchronized void store(ContainerId container, Map<String, Cursor> cursors, Predicate<ContainerId> wanted)
            throws IOException {
        if (!wanted.test(container)) {
            return;
        }
        if (!cursors.equals(pages.getOrDefault(container, BLANK).stored())) {
            Fields fields = new Fields().with("container", container.toString());
            cursors.forEach((key, cursor) ->
                    fields.with("log." + cursor.stream(), cursor.toFields().with("key", key)));
            shelf.put(container.toString(), fields);
        }
        pages.put(container, new Page(cursors, cursors));
    }

    synchronized void acknowledge(ContainerId container, List<String> keys) {
        pages.computeIfPresent(container, (same, page) -> {
            Map<String, Cursor> cursors = new HashMap<>(page.current());
            keys.forEach(key -> cursors.computeIfPresent(key, (also, cursor) -> cursor.acknowledged()));
            return new Page(cursors, page.stored());
        });
    }

    synchronized void forget(Predicate<ContainerId> gone) {
        for (ContainerId container : List.copyOf(pages.keySet())) {
            if (gone.test(container)) {
                pages.remove(container);
                shelf.remove(container.toString());
            }
        }
    }
}
