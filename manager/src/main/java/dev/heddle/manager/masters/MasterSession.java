package dev.heddle.manager.masters;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.heddle.cluster.id.AttemptKey;
import dev.heddle.cluster.id.NodeKey;
import dev.heddle.cluster.model.ContainerInfo;
import dev.heddle.yarn.wire.Ids;
import dev.heddle.yarn.wire.Placement;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.apache.hadoop.yarn.api.records.ApplicationAttemptId;
import org.apache.hadoop.yarn.client.AMRMClientUtils;
import org.apache.hadoop.yarn.exceptions.ApplicationMasterNotRegisteredException;
import org.apache.hadoop.yarn.exceptions.InvalidApplicationMasterRequestException;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.AllocateResponseProto;

/**
 * One live attempt, at the edge: the sequence of its allocate calls, and the nodes that it has tokens for. Handler threads
 * and reply threads call it.
 */
final class MasterSession {
    private final AttemptKey attempt;
    private boolean registered;
    private Map<Set<String>, Placement> standing = Map.of();
    private AllocateResponseProto lastReply = AllocateResponseProto.getDefaultInstance();
    private CompletableFuture<AllocateResponseProto> inFlight = completedFuture(lastReply);
    private final Set<NodeKey> introduced = new HashSet<>();
    private int introducedKeyId;

    MasterSession(AttemptKey attempt) {
        this.attempt = attempt;
    }

    synchronized void register(Map<Set<String>, Placement> constraints) {
        registered = true;
        standing = constraints;
        lastReply = AllocateResponseProto.getDefaultInstance();
        introduced.clear();
    }

    synchronized Map<Set<String>, Placement> standing() {
        return standing;
    }

    /**
     * Serves the call that is next in sequence. A repeat gets the reply of the call that it repeats, whether that has
     * been sent or is still being made.
     */
    synchronized CompletableFuture<AllocateResponseProto> allocate(
            int responseId, Supplier<CompletableFuture<AllocateResponseProto.Builder>> serve) throws YarnException {
        if (!registered) {
            throw new ApplicationMasterNotRegisteredException(
                    "%s is not registered with this manager. Register first.".formatted(attempt));
        }
        int expected = lastReply.getResponseId();
        if (Ids.nextResponseId(responseId) == expected) {
            return completedFuture(lastReply);
        }
        if (responseId != expected) {
            throw new InvalidApplicationMasterRequestException(
                    AMRMClientUtils.assembleInvalidResponseIdExceptionMessage(
                            ApplicationAttemptId.fromString(attempt.toString()), expected, responseId));
        }
        if (inFlight.isDone()) {
            inFlight = serve.get()
                    .thenApply(reply -> keep(
                            reply.setResponseId(Ids.nextResponseId(expected)).build()));
        }
        return inFlight;
    }

    private synchronized AllocateResponseProto keep(AllocateResponseProto reply) {
        lastReply = reply;
        return reply;
    }

    /** The nodes of these containers for which the master has no token under the key. From now on it has. */
    synchronized List<NodeKey> introduce(List<ContainerInfo> containers, int keyId) {
        if (keyId != introducedKeyId) {
            introducedKeyId = keyId;
            introduced.clear();
        }
        List<NodeKey> fresh = new ArrayList<>();
        for (ContainerInfo container : containers) {
            if (introduced.add(container.node().id())) {
                fresh.add(container.node().id());
            }
        }
        return fresh;
    }
}
