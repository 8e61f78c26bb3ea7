package dev.heddle.cluster;

import dev.heddle.cluster.id.ContainerKey;
import dev.heddle.cluster.id.NodeKey;
import dev.heddle.cluster.model.ContainerState;
import dev.heddle.cluster.model.Exit;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What an application's master has yet to be told, and what it has been told but has not acknowledged. */
final class Outbox {
    /** May hold grants that have been taken back since. */
    final List<Container> granted = new ArrayList<>();

    /** Of earlier attempts, found after it registered. */
    final List<Container> survivors = new ArrayList<>();

    /** The latest change of each container's size. */
    final Map<Container, Effect.Resized> resized = new LinkedHashMap<>(0);
    /** Ended containers; the first {@link #endsSent} were in the last delivery. */
    final List<Container> ended = new ArrayList<>();

    int endsSent;

    /** The same for the ends of an earlier manager's containers, of which nothing else is known. */
    final List<Orphan> orphans = new ArrayList<>();

    int orphansSent;

    /** The orphans whose nodes keep their exits, and so repeat them in every heartbeat. */
    final Set<ContainerKey> orphansOnNodes = new HashSet<>();

    /** The last node change that it has been told of. */
    long bulletin;

    /** {@code node} is the one that keeps the exit, if any does. */
    record Orphan(Exit exit, @Nullable NodeKey node) {}

    List<Effect.Resized> sendResizes() {
        if (resized.isEmpty()) {
            return List.of();
        }
        resized.keySet().removeIf(container -> container.state == ContainerState.ENDED);
        List<Effect.Resized> sent = List.copyOf(resized.values());
        resized.clear();
        return sent;
    }

    List<Exit> sendEnds() {
        if (ended.isEmpty() && orphans.isEmpty()) {
            return List.of();
        }
        List<Exit> exits = new ArrayList<>(ended.size() - endsSent);
        for (; endsSent < ended.size(); endsSent++) {
            exits.add(Objects.requireNonNull(ended.get(endsSent).exit));
        }
        for (; orphansSent < orphans.size(); orphansSent++) {
            exits.add(orphans.get(orphansSent).exit());
        }
        return exits;
    }

    /** Whoever got the last delivery is gone, so the next has those ends again. */
    void resendEnds() {
        endsSent = 0;
        orphansSent = 0;
    }
}
