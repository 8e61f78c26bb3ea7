package dev.heddle.sim.swarm;

import dev.heddle.scheduler.ask.AskRow;
import dev.heddle.sim.rpc.Encoder;
import java.util.ArrayDeque;
import java.util.Deque;
import org.apache.hadoop.yarn.proto.YarnProtos.PriorityProto;
import org.apache.hadoop.yarn.proto.YarnProtos.ResourceRequestProto;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.AllocateRequestProto;

/** A master's books for one {@link Demand}: what to ask for next, and how much the manager may still grant. */
final class Ask {
    static final int PRIORITY = 20;

    private static final int NOT_SENT = -1;

    /** Containers that were first asked for in one call. */
    private static final class Batch {
        final long askedNanos;
        int count;

        Batch(long askedNanos, int count) {
            this.askedNanos = askedNanos;
            this.count = count;
        }
    }

    final Demand demand;
    final Footprint size;
    /** As last granted, which is after the manager's rounding. */
    Footprint grantedSize;

    private final Runnable whenDone;
    private final byte[] row;
    private final Deque<Batch> waiting = new ArrayDeque<>(2);
    private int waitingCount;
    private int held;
    private long completed;
    /** The manager's count, as far as a master can know it. */
    private int known;
    /** The most that the manager may still deliver. */
    private long allowance;
    /** The count in the call that is in flight. */
    private int sent = NOT_SENT;

    Ask(int requestId, Demand demand, Runnable whenDone) {
        this.demand = demand;
        this.whenDone = whenDone;
        size = Footprint.of(demand.size());
        grantedSize = size;
        ResourceRequestProto.Builder request = ResourceRequestProto.newBuilder()
                .setPriority(PriorityProto.newBuilder().setPriority(PRIORITY))
                .setResourceName(AskRow.ANYWHERE)
                .setCapability(size.resource)
                .setRelaxLocality(true)
                .setAllocationRequestId(requestId);
        row = (demand.partition().isEmpty() ? request : request.setNodeLabelExpression(demand.partition()))
                .build()
                .toByteArray();
    }

    /** Adds its row to an allocate call, if its count has changed. */
    void writeTo(Encoder call, long nowNanos) {
        int wanted = (int) Math.max(0, Math.min(demand.atOnce(), demand.total() - completed) - held);
        if (wanted > waitingCount) {
            waiting.add(new Batch(nowNanos, wanted - waitingCount));
            waitingCount = wanted;
        }
        if (wanted != known || (wanted == 0 && allowance > 0)) {
            int mark = call.begin(AllocateRequestProto.ASK_FIELD_NUMBER);
            call.fields(row)
                    .number(ResourceRequestProto.NUM_CONTAINERS_FIELD_NUMBER, wanted)
                    .end(mark);
            known = wanted;
            sent = wanted;
            // A count replaces the old one, but what was granted under the old one may still come in this call's reply.
            allowance += wanted;
        }
    }

    /** Counts one grant, and says whether the calls so far allow it. */
    boolean allowsGrant() {
        known = Math.max(0, known - 1);
        return allowance-- > 0;
    }

    /** The reply has emptied the manager's outbox, so only the newest count is left. */
    void answered() {
        allowance = Math.max(0, sent == NOT_SENT ? allowance : Math.min(allowance, sent));
        sent = NOT_SENT;
    }

    /** The manager has restarted, and knows no counts. */
    void forgottenByManager() {
        known = 0;
        sent = NOT_SENT;
    }

    /** Stock grants more than is wanted at once when a count crosses with grants. Those are run while there is work for them. */
    boolean hasWork() {
        return completed + held < demand.total();
    }

    void started(Meter meter, long nowNanos) {
        held++;
        Batch oldest = waiting.peek();
        if (oldest != null) {
            meter.askToGrant.record(nowNanos - oldest.askedNanos);
            waitingCount--;
            if (--oldest.count == 0) {
                waiting.remove();
            }
        }
    }

    /** One that did not run to its end is asked for again. */
    void ended(boolean ranToItsEnd) {
        held--;
        if (ranToItsEnd && ++completed == demand.total()) {
            whenDone.run();
        }
    }

    int held() {
        return held;
    }
}
