package dev.heddle.manager.published;

import dev.heddle.cluster.id.AttemptKey;
import dev.heddle.cluster.id.ContainerKey;
import dev.heddle.cluster.model.ContainerInfo;
import dev.heddle.cluster.model.Exit;
import dev.heddle.cluster.model.NodeAddress;
import dev.heddle.cluster.view.EndedContainer;
import dev.heddle.scheduler.ask.AskKey;
import dev.heddle.scheduler.resource.Resources;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * The latest ended containers of one application, in columns. A queue of records would be simpler, but each is seven objects that
 * live just long enough to be promoted. On a large cluster they are half of the heap, and bring on the collector's longest pauses.
 */
final class EndedRing {
    static final int CAPACITY = 1000;

    private static final int MAX_KINDS = 64;

    /** What many containers of an application have in common. */
    private record Kind(
            AttemptKey attempt,
            int priority,
            Resources size,
            String partition,
            List<String> tags,
            List<Integer> devices,
            boolean master,
            int version,
            int status,
            String diagnostics) {}

    private final Map<Kind, Kind> recentKinds = new HashMap<>();
    private Kind[] kinds = {};
    private NodeAddress[] nodes = {};
    private long[] numbers = {};
    private long[] requestIds = {};
    private long[] createdMillis = {};
    private long[] endedMillis = {};
    private long added;

    void add(EndedContainer ended) {
        int slot = (int) (added++ % CAPACITY);
        if (slot == kinds.length) {
            grow(Math.min(CAPACITY, Math.max(2, 2 * slot)));
        }
        ContainerInfo info = ended.info();
        kinds[slot] = kindOf(info, ended.exit());
        nodes[slot] = info.node();
        numbers[slot] = info.id().number();
        requestIds[slot] = info.ask().requestId();
        createdMillis[slot] = info.createdMillis();
        endedMillis[slot] = ended.endedMillis();
    }

    private Kind kindOf(ContainerInfo info, Exit exit) {
        if (recentKinds.size() == MAX_KINDS) {
            recentKinds.clear();
        }
        return recentKinds.computeIfAbsent(
                new Kind(
                        info.id().attempt(),
                        info.ask().priority(),
                        info.size(),
                        info.partition(),
                        info.tags(),
                        info.devices(),
                        info.master(),
                        info.version(),
                        exit.status(),
                        exit.diagnostics()),
                kind -> kind);
    }

    private void grow(int length) {
        kinds = Arrays.copyOf(kinds, length);
        nodes = Arrays.copyOf(nodes, length);
        numbers = Arrays.copyOf(numbers, length);
        requestIds = Arrays.copyOf(requestIds, length);
        createdMillis = Arrays.copyOf(createdMillis, length);
        endedMillis = Arrays.copyOf(endedMillis, length);
    }

    boolean hasDroppedAny() {
        return added > CAPACITY;
    }

    /** Oldest first. */
    List<EndedContainer> all() {
        long first = Math.max(0, added - CAPACITY);
        return IntStream.range(0, (int) (added - first))
                .mapToObj(age -> at((int) ((first + age) % CAPACITY)))
                .toList();
    }

    private EndedContainer at(int slot) {
        Kind kind = kinds[slot];
        ContainerKey id = new ContainerKey(kind.attempt(), numbers[slot]);
        return new EndedContainer(
                new ContainerInfo(
                        id,
                        nodes[slot],
                        new AskKey(kind.priority(), requestIds[slot]),
                        kind.size(),
                        kind.partition(),
                        kind.tags(),
                        kind.devices(),
                        kind.master(),
                        createdMillis[slot],
                        kind.version()),
                new Exit(id, kind.status(), kind.diagnostics()),
                endedMillis[slot]);
    }
}
