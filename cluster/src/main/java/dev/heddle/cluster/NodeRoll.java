package dev.heddle.cluster;

import dev.heddle.cluster.id.NodeKey;
import dev.heddle.cluster.model.NodeState;
import dev.heddle.cluster.view.NodeStatus;
import dev.heddle.scheduler.Machine;
import dev.heddle.scheduler.reason.RefusedException;
import dev.heddle.scheduler.resource.ResourceTypes;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Every node that is remembered, and the changes to them of which masters are told. */
final class NodeRoll {
    private final Map<NodeKey, Node> byId = new LinkedHashMap<>();

    private final List<@Nullable Node> byNumber = new ArrayList<>();
    private final Deque<Integer> freeNumbers = new ArrayDeque<>();

    /** One list for all masters, with one entry a node: each master only remembers how far it has read. */
    private final NavigableMap<Long, NodeStatus> bulletins = new TreeMap<>();

    /** Those that are in touch or lost, and take no work. */
    final Set<Node> outOfService = new LinkedHashSet<>();

    private long lastBulletin;
    private long membershipVersion;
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

    /** Changes whenever a node comes or goes. */
    long membershipVersion() {
        return membershipVersion;
    }

    @Nullable
    Node byNumber(int number) {
        return byNumber.get(number);
    }

    /** Every node's number is below this. */
    int numbers() {
        return byNumber.size();
    }

    Collection<Node> all() {
        return byId.values();
    }

    Node add(Node.Facts facts, Machine machine, ResourceTypes types) {
        if (freeNumbers.isEmpty()) {
            freeNumbers.add(byNumber.size());
            byNumber.add(null);
        }
        Node node = new Node(freeNumbers.remove(), facts, machine, types);
        byId.put(node.id, node);
        machine.setOwner(node);
        byNumber.set(node.number, node);
        inTouch++;
        membershipVersion++;
        return node;
    }

    void replaceMachine(Node node, Machine machine) {
        machine.setOwner(node);
        node.machine = machine;
    }

    void setState(Node node, NodeState state) {
        inTouch += (node.state.gone() ? 1 : 0) - (state.gone() ? 1 : 0);
        membershipVersion += node.state.gone() == state.gone() ? 0 : 1;
        node.state = state;
    }

    /** Forgets a node that is gone. */
    void remove(Node node) {
        byId.remove(node.id);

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
