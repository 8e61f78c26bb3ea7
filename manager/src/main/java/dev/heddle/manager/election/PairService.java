package dev.heddle.manager.election;

import dev.heddle.yarn.rpc.Endpoint;
import dev.heddle.yarn.rpc.Port;
import java.io.IOException;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.apache.hadoop.ha.HealthCheckFailedException;
import org.apache.hadoop.ha.ServiceFailedException;
import org.apache.hadoop.ha.proto.HAServiceProtocolProtos.GetServiceStatusRequestProto;
import org.apache.hadoop.ha.proto.HAServiceProtocolProtos.GetServiceStatusResponseProto;
import org.apache.hadoop.ha.proto.HAServiceProtocolProtos.HARequestSource;
import org.apache.hadoop.ha.proto.HAServiceProtocolProtos.HAServiceProtocolService;
import org.apache.hadoop.ha.proto.HAServiceProtocolProtos.HAServiceStateProto;
import org.apache.hadoop.ha.proto.HAServiceProtocolProtos.HAStateChangeRequestInfoProto;
import org.apache.hadoop.ha.proto.HAServiceProtocolProtos.MonitorHealthRequestProto;
import org.apache.hadoop.ha.proto.HAServiceProtocolProtos.MonitorHealthResponseProto;
import org.apache.hadoop.ha.proto.HAServiceProtocolProtos.TransitionToActiveRequestProto;
import org.apache.hadoop.ha.proto.HAServiceProtocolProtos.TransitionToActiveResponseProto;
import org.apache.hadoop.ha.proto.HAServiceProtocolProtos.TransitionToStandbyRequestProto;
import org.apache.hadoop.ha.proto.HAServiceProtocolProtos.TransitionToStandbyResponseProto;
import org.apache.hadoop.ha.protocolPB.HAServiceProtocolPB;
import org.apache.hadoop.security.AccessControlException;

/** Hadoop's protocol for showing and switching a pair, which {@code yarn rmadmin} speaks. */
public final class PairService {
    private final Election election;

    private final Supplier<Optional<String>> storeTrouble;

    public PairService(Election election, Supplier<Optional<String>> storeTrouble) {
        this.election = election;
        this.storeTrouble = storeTrouble;
    }

    public Port.Protocol protocol(Endpoint.Guard guard) {
        return new Port.Protocol(
                HAServiceProtocolPB.class,
                "security.ha.service.protocol.acl",
                new Endpoint(HAServiceProtocolService.newReflectiveBlockingService(null), guard)
                        .now(MonitorHealthRequestProto.class, request -> health())
                        .now(GetServiceStatusRequestProto.class, request -> status())
                        .later(TransitionToActiveRequestProto.class, this::toActive)
                        .later(TransitionToStandbyRequestProto.class, this::toStandby));
    }

    private MonitorHealthResponseProto health() throws HealthCheckFailedException {
        Optional<String> trouble = storeTrouble.get();
        if (trouble.isPresent()) {
            throw new HealthCheckFailedException(trouble.get());
        }
        return MonitorHealthResponseProto.getDefaultInstance();
    }

    private GetServiceStatusResponseProto status() {
        return GetServiceStatusResponseProto.newBuilder()
                .setState(election.isActive() ? HAServiceStateProto.ACTIVE : HAServiceStateProto.STANDBY)
                .setReadyToBecomeActive(true)
                .build();
    }

    private CompletableFuture<TransitionToActiveResponseProto> toActive(TransitionToActiveRequestProto request)
            throws IOException {
        requireAllowed(request.getReqInfo());
        return election.becomeActive()
                .thenApply(active -> TransitionToActiveResponseProto.getDefaultInstance())
                .exceptionallyCompose(
                        failure -> CompletableFuture.failedFuture(
                                new ServiceFailedException(
                                        "This manager did not become active: another one is, or ZooKeeper is down. Put the other on standby first.")));
    }

    private CompletableFuture<TransitionToStandbyResponseProto> toStandby(TransitionToStandbyRequestProto request)
            throws IOException {
        requireAllowed(request.getReqInfo());
        return election.becomeStandby().thenApply(standby -> TransitionToStandbyResponseProto.getDefaultInstance());
    }

    private void requireAllowed(HAStateChangeRequestInfoProto request) throws AccessControlException {
        if (election.isAutomatic() && request.getReqSource() != HARequestSource.REQUEST_BY_USER_FORCED) {
            throw new AccessControlException(
                    "Failover is automatic here. To switch by hand all the same, add --forcemanual.");
        }
    }
}
