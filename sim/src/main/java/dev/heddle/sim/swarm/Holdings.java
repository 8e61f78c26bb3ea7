package dev.heddle.sim.swarm;

import dev.heddle.sim.rpc.Decoder;
import dev.heddle.sim.rpc.Encoder;
import dev.heddle.sim.swarm.Violation.Rule;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import org.apache.hadoop.yarn.api.records.ContainerExitStatus;
import org.apache.hadoop.yarn.proto.YarnProtos.ContainerProto;
import org.apache.hadoop.yarn.proto.YarnProtos.ContainerStatusProto;
import org.apache.hadoop.yarn.proto.YarnProtos.PriorityProto;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.AllocateRequestProto;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.AllocateResponseProto;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.NMTokenProto;
import org.jspecify.annotations.Nullable;

/** One master's asks and containers: it writes the body of each allocate call, and checks and acts on each reply. */
final class Holdings {
    /** Numbers count up from the start of each epoch, so their low bits are dense. */
    private static final int COUNTER_BITS = 20;

    private final Commons commons;
    private final IntFunction<@Nullable FakeNode> nodes;
    /** By request id. */
    private final List<Ask> asks = new ArrayList<>();

    private final Map<Long, FakeContainer> containers = new HashMap<>();
    private final List<FakeContainer> releases = new ArrayList<>();
    /** Every container number so far, by its high bits. */
    private final Map<Long, BitSet> seen = new HashMap<>();

    private final BitSet nodesWithToken = new BitSet();
    private byte[] attempt = {};
    private boolean coresCount;

    Holdings(Commons commons, IntFunction<@Nullable FakeNode> nodes) {
        this.commons = commons;
        this.nodes = nodes;
    }

    void add(Demand demand, Runnable whenDone) {
        asks.add(new Ask(asks.size(), demand, whenDone));
    }

    int count() {
        return asks.stream().mapToInt(Ask::held).sum();
    }

    /** After a registration the manager knows no ask and no release. */
    void registered(byte[] attemptId, boolean managerCountsCores) {
        attempt = attemptId;
        coresCount = managerCountsCores;
        asks.forEach(Ask::forgottenByManager);
        releases.clear();
        containers.values().stream().filter(container -> container.released).forEach(releases::add);
    }

    void writeTo(Encoder call, long nowNanos) {
        for (Ask ask : asks) {
            ask.writeTo(call, nowNanos);
        }
        for (FakeContainer container : releases) {
            call.content(AllocateRequestProto.RELEASE_FIELD_NUMBER, container.id);
        }
        releases.clear();
    }

    void receive(Decoder response, long nowNanos) {
        for (Decoder fields = response.again(); fields.next(); ) {
            if (fields.field() == AllocateResponseProto.NM_TOKENS_FIELD_NUMBER) {
                keepNodeToken(fields.content());
            } else if (fields.field() == AllocateResponseProto.COMPLETED_CONTAINER_STATUSES_FIELD_NUMBER) {
                ended(fields.content());
            }
        }
        for (Decoder fields = response.again(); fields.next(); ) {
            if (fields.field() == AllocateResponseProto.ALLOCATED_CONTAINERS_FIELD_NUMBER) {
                granted(fields.content(), nowNanos);
            }
        }
        asks.forEach(Ask::answered);
    }

    /** The master ends, and the manager frees all that it held. */
    void abandon() {
        containers.values().forEach(Holdings::revoke);
        containers.clear();
        asks.clear();
    }

    private void keepNodeToken(Decoder entry) {
        Decoder nodeId = entry.content(NMTokenProto.NODEID_FIELD_NUMBER);
        commons.tokens().checkNodeToken(entry.content(NMTokenProto.TOKEN_FIELD_NUMBER), attempt, nodeId);
        int number = Hosts.numberOf(nodeId);
        if (number >= 0) {
            nodesWithToken.set(number);
        }
    }

    private void granted(Decoder grant, long nowNanos) {
        Decoder id = grant.content(ContainerProto.ID_FIELD_NUMBER);
        Decoder nodeId = grant.content(ContainerProto.NODEID_FIELD_NUMBER);
        Decoder size = grant.content(ContainerProto.RESOURCE_FIELD_NUMBER);
        long priority =
                grant.content(ContainerProto.PRIORITY_FIELD_NUMBER).number(PriorityProto.PRIORITY_FIELD_NUMBER, 0);
        Decoder token = grant.content(ContainerProto.CONTAINER_TOKEN_FIELD_NUMBER);
        long requestId = grant.number(ContainerProto.ALLOCATION_REQUEST_ID_FIELD_NUMBER, -1);
        if (!Ids.attemptOf(id).matches(attempt)
                || priority != Ask.PRIORITY
                || requestId < 0
                || requestId >= asks.size()) {
            broken(Rule.BEYOND_ASK, id.copy(), "answers no ask of the master that got it");
            return;
        }
        long number = Ids.numberOf(id);
        if (!isFirstSight(number)) {
            broken(Rule.REPEATED_ID, id.copy(), "was granted twice");
            return;
        }
        Ask ask = asks.get((int) requestId);
        ask.grantedSize = ask.grantedSize.or(size);
        FakeContainer container = new FakeContainer(id.copy(), ask.grantedSize, ask.hasWork() ? ask : null);
        containers.put(number, container);
        commons.tokens().checkContainerToken(token, container, nodeId);
        int nodeNumber = Hosts.numberOf(nodeId);
        FakeNode node = nodes.apply(nodeNumber);
        check(container, ask, nodeNumber, node);
        if (container.ask == null) {
            commons.meter().surplus++;
            release(container);
        } else {
            start(container, ask, node, nowNanos);
        }
    }

    private void check(FakeContainer container, Ask ask, int nodeNumber, @Nullable FakeNode node) {
        if (!ask.allowsGrant()) {
            broken(Rule.BEYOND_ASK, container.id, "is more than was asked for");
        }
        if (container.size.memoryMib < ask.size.memoryMib || (coresCount && container.size.cores < ask.size.cores)) {
            broken(
                    Rule.SMALLER_THAN_ASKED,
                    container.id,
                    "has %s, where the ask was for %s".formatted(container.size, ask.size));
        }
        if (nodeNumber >= 0 && !nodesWithToken.get(nodeNumber)) {
            broken(Rule.INVALID_TOKEN, container.id, "came without a token for its node");
        }
        if (node != null && !node.partition.equals(ask.demand.partition())) {
            broken(
                    Rule.WRONG_PARTITION,
                    container.id,
                    "is on a node labelled '%s', not '%s'".formatted(node.partition, ask.demand.partition()));
        }
    }

    private boolean isFirstSight(long number) {
        BitSet counters = seen.computeIfAbsent(number >>> COUNTER_BITS, high -> new BitSet());
        int counter = (int) (number & ((1 << COUNTER_BITS) - 1));
        boolean first = !counters.get(counter);
        counters.set(counter);
        return first;
    }

    /** A container on another swarm's node cannot be started there. It is held for its time, and then released. */
    private void start(FakeContainer container, Ask ask, @Nullable FakeNode node, long nowNanos) {
        ask.started(commons.meter(), nowNanos);
        commons.meter().containerStarted(nowNanos);
        long endNanos =
                nowNanos + ask.demand.lifetime().drawNanos(commons.loop().random());
        if (node == null) {
            commons.loop().at(endNanos, () -> release(container));
        } else {
            node.start(container, coresCount);
            commons.loop().at(endNanos, () -> node.end(container));
        }
    }

    private void release(FakeContainer container) {
        if (!container.forgotten) {
            container.released = true;
            releases.add(container);
        }
    }

    private void ended(Decoder status) {
        FakeContainer container =
                containers.remove(Ids.numberOf(status.content(ContainerStatusProto.CONTAINER_ID_FIELD_NUMBER)));
        if (container == null) {
            return; // It ended before it was delivered, or its end is repeated after a restart.
        }
        container.forgotten = true;
        boolean ranToItsEnd = container.released
                || status.number(ContainerStatusProto.EXIT_STATUS_FIELD_NUMBER, ContainerExitStatus.INVALID)
                        == ContainerExitStatus.SUCCESS;
        if (container.ask == null) {
            return;
        }
        if (ranToItsEnd) {
            commons.meter().completed++;
        } else {
            commons.meter().lost++;
            revoke(container);
        }
        container.ask.ended(ranToItsEnd);
    }

    private static void revoke(FakeContainer container) {
        container.revoked = true;
        container.forgotten = true;
        if (container.node != null) {
            container.node.end(container);
        }
    }

    private void broken(Rule rule, byte[] containerId, String fault) {
        commons.audit().broken(rule, Ids.describe(containerId) + " " + fault);
    }
}
