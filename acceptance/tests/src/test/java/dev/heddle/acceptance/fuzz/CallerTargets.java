package dev.heddle.acceptance.fuzz;

import static dev.heddle.acceptance.fuzz.Hidden.call;
import static dev.heddle.acceptance.fuzz.Target.text;

import dev.heddle.api.ApiException;
import dev.heddle.cluster.id.ApplicationKey;
import dev.heddle.console.request.Parameters;
import dev.heddle.scheduler.reason.RefusedException;
import dev.heddle.scheduler.resource.ResourceTypes;
import dev.heddle.yarn.security.Cookies;
import dev.heddle.yarn.security.Pass;
import dev.heddle.yarn.token.SigningKey;
import dev.heddle.yarn.wire.Asks;
import dev.heddle.yarn.wire.HeartbeatParser;
import dev.heddle.yarn.wire.Listing;
import dev.heddle.yarn.wire.Secrets;
import dev.heddle.yarn.wire.Sizes;
import dev.heddle.yarn.wire.TokenLengths;
import java.io.EOFException;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.security.Credentials;
import org.apache.hadoop.security.token.SecretManager.InvalidToken;
import org.apache.hadoop.security.token.Token;
import org.apache.hadoop.thirdparty.protobuf.ByteString;
import org.apache.hadoop.thirdparty.protobuf.CodedInputStream;
import org.apache.hadoop.thirdparty.protobuf.TextFormat;
import org.apache.hadoop.yarn.proto.YarnServerCommonServiceProtos.NodeHeartbeatRequestProto;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.AllocateRequestProto;

/** What a caller shows to say who it is, and what it then asks. */
final class CallerTargets {
    private static final SigningKey KEY = new SigningKey("HmacSHA256", 7, ByteString.copyFromUtf8("secret"));
    private static final Cookies COOKIES = new Cookies("hadoop.auth", Duration.ofDays(1), false);

    private CallerTargets() {}

    static List<Target> all() throws IOException {
        Credentials credentials = new Credentials();
        credentials.addSecretKey(new Text("key"), new byte[] {1});
        credentials.addToken(
                new Text("token"), new Token<>(new byte[] {2}, new byte[] {3}, new Text("kind"), new Text("service")));
        return List.of(
                Target.of(
                        "cookie",
                        ApiException.class,
                        input -> COOKIES.read(text(input), "192.0.2.1"),
                        "a=b; hadoop.auth=\"u=ann&p=ann%40X&t=kerberos&e=1900000000000&s=0123abcd\""),
                Target.of(
                        "pass",
                        InvalidToken.class,
                        input -> Pass.verified(text(input), id -> Optional.of(KEY.secret()), Instant.EPOCH),
                        new Pass("application_17_0001", "ann", Instant.EPOCH).signed(KEY)),
                new Target(
                        "credentials",
                        IOException.class,
                        CallerTargets::credentials,
                        List.of(Secrets.onWire(credentials).toByteArray())),
                Target.of(
                        "query",
                        ApiException.class,
                        CallerTargets::query,
                        "state=running,failed&limit=10&submittedFrom=1&submittedTo=2&tag=a&follow=true&tailBytes=5&user=ann"),
                new Target(
                        "heartbeat",
                        IOException.class,
                        input -> Listing.read(
                                new HeartbeatParser().parseFrom(input).getNodeStatus(), Integer.MAX_VALUE),
                        List.of(TextFormat.parse("""
                        node_status {node_id {host: "worker" port: 1} response_id: 2 containersStatuses {
                          container_id {app_attempt_id {application_id {id: 1 cluster_timestamp: 17} attemptId: 1} id: 2}
                          state: C_COMPLETE diagnostics: "Killed" exit_status: 137 capability {memory: 512}}}
                        """, NodeHeartbeatRequestProto.class)
                                .toByteArray())),
                new Target(
                        "allocate",
                        RefusedException.class,
                        CallerTargets::allocate,
                        List.of(TextFormat.parse("""
                        ask {priority {priority: 1} resource_name: "*" capability {memory: 512 virtual_cores: 1} num_containers: 2}
                        release {app_attempt_id {application_id {id: 1 cluster_timestamp: 17} attemptId: 1} id: 2}
                        blacklist_request {blacklist_additions: "host"}
                        scheduling_requests {allocationRequestId: 1 priority {priority: 2} allocationTags: "web"
                          resourceSizing {numAllocations: 1 resources {memory: 512 virtual_cores: 1}}
                          placementConstraint {compositeConstraint {compositeType: AND childConstraints {simpleConstraint {
                            scope: "node" targetExpressions {targetType: ALLOCATION_TAG targetValues: "web"} maxCardinality: 0}}}}}
                        """, AllocateRequestProto.class)
                                .toByteArray())));
    }

    private static void credentials(byte[] input) throws IOException {
        try {
            TokenLengths.checkCredentials(ByteString.copyFrom(input));
        } catch (EOFException cutShort) {
            // Its callers word this themselves.
        }
    }

    private static void query(byte[] input) {
        Map<String, List<String>> values = new HashMap<>();
        for (String pair : text(input).split("&")) {
            values.computeIfAbsent(pair.replaceFirst("(?s)=.*", ""), name -> new ArrayList<>())
                    .add(pair.substring(pair.indexOf('=') + 1));
        }
        Parameters query = new Parameters(values);
        query.filter();
        query.page();
        query.logQuery();
        query.with("after", "x");
    }

    /** As the server does it: counted, parsed and translated. What is no message at all is protobuf's to refuse. */
    private static void allocate(byte[] input) throws Exception {
        AllocateRequestProto request;
        try {
            call(
                    "yarn.rpc.CautiousParser",
                    "count",
                    CodedInputStream.newInstance(input),
                    AllocateRequestProto.getDescriptor(),
                    0);
            request = AllocateRequestProto.parseFrom(input);
        } catch (IOException noMessage) {
            return;
        }
        Asks.allocate(new ApplicationKey(17, 1).attempt(1), request, Map.of(), new Sizes(ResourceTypes.STANDARD));
    }
}
