package dev.heddle.cluster;

import dev.heddle.cluster.id.NodeKey;
import dev.heddle.cluster.model.NodeState;
import dev.heddle.cluster.view.NodeStatus;
import dev.heddle.scheduler.Grant;
import dev.heddle.scheduler.Machine;
import dev.heddle.scheduler.reason.RefusedException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Every node that is remembered, and the changes to them of which masters are told. */
final class NodeRoll {
    private final Map<NodeKey, Node> byId = new LinkedHashMap<>();
    private final Map<Machine, Node> byMachine = new HashMap<>();
    private final List<@Nullable Node> byNumber = new ArrayList<>();
    private final Deque<Integer> freeNumbers = new ArrayDeque<>();

    /** One list for all masters, with one entry a node: each master only remembers how far it has read. */
    private final NavigableMap<Long, NodeStatus> bulletins = new TreeMap<>();

    /** Those that are in touch or lost, and take no work. */
    final Set<Node> outOfService = new LinkedHashSet<>();

    private long lastBulletin;
    private int inTouch;

    @Nullable
    Node find(NodeKey id) {
        return byId.get(id);
    }

    /** Refuses a node that is unknown or gone, which must register first. */
    Node inTouch(NodeKey id) {
        Node node = byId.get(id);
        if (node == null || node.state.gone()) {
            throw new RefusedException(
                    RefusedException.Code.UNKNOWN_NODE, "Node %s is not registered. See `heddle nodes`.".formatted(id));
        }
        return node;
    }

    int inTouch() {
        return inTouch;
    }

    Node of(Machine machine) {
        return Objects.requireNonNull(byMachine.get(machine));
    }

    @Nullable
    Node byNumber(int number) {
        return byNumber.get(number);
    }

    /** Null if it has ended. */
    @Nullable
    Container containerOf(Grant grant) {
        return of(grant.machine()).containers.stream()
                .filter(container -> container.grant == grant)
                .findFirst()
                .orElse(null);
    }

    Collection<Node> all() {
        return byId.values();
    }

    Node add(Node.Facts facts, Machine machine) {
        if (freeNumbers.isEmpty()) {
            freeNumbers.add(byNumber.size());
            byNumber.add(null);
        }
        Node node = new Node(freeNumbers.remove(), facts, machine);
        byId.put(node.id(), node);
        byMachine.put(machine, node);
        byNumber.set(node.number, node);
        inTouch++;
        return node;
    }

    void replaceMachine(Node node, Machine machine) {
        byMachine.remove(node.machine);
        byMachine.put(machine, node);
        node.machine = machine;
    }

    void setState(Node node, NodeState state) {
        inTouch += (node.state.gone() ? 1 : 0) - (state.gone() ? 1 : 0);
        node.state = state;
    }

    /** Forgets a node that is gone. */
    void remove(Node node) {
        byId.remove(node.id());
        byMachine.remove(node.machine);
        byNumber.set(node.number, null);
        freeNumbers.add(node.number);
        bulletins.remove(node.bulletin);
        outOfService.remove(node);
    }

    void announce(Node node) {
        bulletins.remove(node.bulletin);
        node.bulletin = ++lastBulletin;
        bulletins.put(node.bulletin, node.status());
    }

    long lastBulletin() {
        return lastBulletin;
    }

    List<NodeStatus> bulletinsAfter(long bulletin) {
        return bulletin == lastBulletin
                ? List.of()
                : List.copyOf(bulletins.tailMap(bulletin, false).values());
    }
}
