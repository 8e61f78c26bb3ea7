package dev.heddle.manager.shell;

import dev.heddle.cluster.id.ContainerKey;
import dev.heddle.manager.access.Gatekeeper;
import dev.heddle.scheduler.reason.RefusedException;
import dev.heddle.yarn.config.Problem;
import dev.heddle.yarn.rpc.Endpoint;
import dev.heddle.yarn.rpc.OneCall;
import dev.heddle.yarn.rpc.Port;
import dev.heddle.yarn.shell.ShellProtocol;
import java.util.concurrent.CompletableFuture;
import org.apache.hadoop.ipc.Server;
import org.apache.hadoop.thirdparty.protobuf.ByteString;
import org.apache.hadoop.thirdparty.protobuf.BytesValue;

/** The manager's side of {@link ShellProtocol}. */
public record ShellService(ShellDesk desk) {
    public Port.Protocol protocol(Endpoint.Guard guard) {
        return new Port.Protocol(
                ShellProtocol.class,
                "security.applicationclient.protocol.acl",
                new Endpoint(new OneCall("Shell", "open"), guard).later(BytesValue.class, this::open));
    }

    private CompletableFuture<BytesValue> open(BytesValue request) {
        String text = request.getValue().toStringUtf8();
        ContainerKey id = ContainerKey.parse(text)
                .orElseThrow(() -> new RefusedException(
                        RefusedException.Code.UNKNOWN_CONTAINER, Problem.quote(text) + " is not a container's id."));
        return desk.open(Gatekeeper.user(), Server.getRemoteAddress(), id)
                .thenApply(ticket -> BytesValue.of(ByteString.copyFromUtf8(ticket.agent() + " " + ticket.secret())));
    }
}
