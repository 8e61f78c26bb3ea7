package dev.heddle.manager.logs;

import dev.heddle.cluster.id.ApplicationKey;
import dev.heddle.manager.access.Gatekeeper;
import dev.heddle.manager.history.Lookup;
import dev.heddle.scheduler.queue.Caller;
import dev.heddle.scheduler.reason.RefusedException;
import dev.heddle.yarn.config.Problem;
import dev.heddle.yarn.logs.PassProtocol;
import dev.heddle.yarn.rpc.Endpoint;
import dev.heddle.yarn.rpc.OneCall;
import dev.heddle.yarn.rpc.Port;
import dev.heddle.yarn.security.Pass;
import dev.heddle.yarn.token.RollingKey;
import dev.heddle.yarn.wire.Limits;
import java.time.Instant;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hadoop.thirdparty.protobuf.ByteString;
import org.apache.hadoop.thirdparty.protobuf.BytesValue;

/** Signs the {@link Pass} with which a viewer reads an application's logs from its agents. Any thread may call it. */
public record PassDesk(Gatekeeper gatekeeper, Lookup lookup, RollingKey containerKey, LenderPasses lenders) {
    /** A pass travels in a header, and a client chooses its own name. */
    private static final int MAX_NAME_CHARS = 256;

    public Port.Protocol protocol(Endpoint.Guard guard) {
        return new Port.Protocol(
                PassProtocol.class,
                "security.applicationclient.protocol.acl",
                new Endpoint(new OneCall("Pass", "pass"), guard).later(BytesValue.class, this::answer));
    }

    private CompletableFuture<BytesValue> answer(BytesValue request) {
        String text = request.getValue().toStringUtf8();
        ApplicationKey id = ApplicationKey.parse(text)
                .orElseThrow(() -> new RefusedException(
                        RefusedException.Code.UNKNOWN_APPLICATION,
                        Problem.quote(text) + " is not an application's id."));
        Caller caller = gatekeeper.caller();
        return lookup.application(id).thenApply(application -> {
            Gatekeeper.withReadableLogs(caller, application, lookup.published().queues());
            return BytesValue.of(ByteString.copyFromUtf8(issue(id, caller.user())));
        });
    }

    /** For a user whom the gatekeeper has let view the application: this manager's pass, and then those of its lenders. */
    public String issue(ApplicationKey application, String user) {
        return Stream.concat(Stream.of(sign(application, user)), lenders.of(application))
                .collect(Collectors.joining(Pass.SEPARATOR));
    }

    /** For the home of a stand-in, which checks and records who reads. */
    public String issueToHome(ApplicationKey standIn, String home) {
        return sign(standIn, "viewer-at-" + home);
    }

    private String sign(ApplicationKey application, String user) {
        return new Pass(application.toString(), Limits.abridged(user, MAX_NAME_CHARS), Instant.now())
                .signed(containerKey.current());
    }
}
