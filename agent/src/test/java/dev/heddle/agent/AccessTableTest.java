package dev.heddle.agent;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.heddle.agent.web.Route;
import dev.heddle.yarn.security.Pass;
import dev.heddle.yarn.shell.Farewell;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.PrivilegedAction;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.security.AccessControlException;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.thirdparty.protobuf.Descriptors.MethodDescriptor;
import org.apache.hadoop.yarn.api.ContainerManagementProtocol;
import org.apache.hadoop.yarn.api.protocolrecords.ContainerUpdateRequest;
import org.apache.hadoop.yarn.api.protocolrecords.GetContainerStatusesRequest;
import org.apache.hadoop.yarn.api.protocolrecords.GetLocalizationStatusesRequest;
import org.apache.hadoop.yarn.api.protocolrecords.IncreaseContainersResourceRequest;
import org.apache.hadoop.yarn.api.protocolrecords.ReInitializeContainerRequest;
import org.apache.hadoop.yarn.api.protocolrecords.ResourceLocalizationRequest;
import org.apache.hadoop.yarn.api.protocolrecords.SignalContainerRequest;
import org.apache.hadoop.yarn.api.protocolrecords.StartContainersRequest;
import org.apache.hadoop.yarn.api.protocolrecords.StopContainersRequest;
import org.apache.hadoop.yarn.api.records.ApplicationAccessType;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.SerializedException;
import org.apache.hadoop.yarn.api.records.SignalContainerCommand;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.ipc.YarnRPC;
import org.apache.hadoop.yarn.proto.ContainerManagementProtocol.ContainerManagementProtocolService;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Every route and every RPC method, called by every kind of caller. One that has no row here fails. */
class AccessTableTest {
    /** Nobody, a stranger, a viewer, the owner and an administrator. */
    private static final List<String> CALLERS = List.of("", "carol", "bob", "alice", "root2");

    /** The last two columns are a stranger with a pass for this application, and with one for another. "+" shows alice's work. */
    private static final Map<String, List<String>> ROUTES = table("""
            HEALTH            200  200  200  200  200   200  200
            READY             200  200  200  200  200   200  200
            METRICS           200  200  200  200  200   200  200
            SHELL             shut shut shut shut shut  shut shut
            OPTIONS           200  200  200  200  200   200  200
            INFO              200  200  200  200  200   200  200
            SERVICES          400  400  400  400  400   400  400
            APPLICATIONS      200  200  200+ 200+ 200+  200+ 200
            CONTAINERS        200  200  200+ 200+ 200+  200+ 200
            NODE_PAGE         200  200  200+ 200+ 200+  200+ 200
            APPLICATION       403  403  200+ 200+ 200+  200+ 403
            APPLICATION_PAGE  403  403  200+ 200+ 200+  200+ 403
            CONTAINER         403  403  200+ 200+ 200+  200+ 403
            CONTAINER_PAGE    403  403  200+ 200+ 200+  200+ 403
            LOGS              403  403  200+ 200+ 200+  200+ 403
            LOGS_PAGE         403  403  200+ 200+ 200+  200+ 403
            FRAMED_LOG        403  403  200+ 200+ 200+  200+ 403
            PLAIN_LOG         403  403  200+ 200+ 200+  200+ 403
            """);

    /** Each caller but nobody has the node token of an application of their own. The last column is an administrator with none. */
    private static final Map<String, List<String>> METHODS = table("""
            startContainers               shut  foreign foreign done    foreign  shut
            stopContainers                shut  foreign foreign done    foreign  shut
            getContainerStatuses          shut  foreign foreign done    foreign  shut
            increaseContainersResource    shut  foreign foreign done    foreign  shut
            updateContainer               shut  foreign foreign done    foreign  shut
            signalToContainer             shut  foreign foreign done    foreign  shut
            localize                      shut  absent  absent  absent  absent   shut
            getLocalizationStatuses       shut  absent  absent  absent  absent   shut
            reInitializeContainer         shut  absent  absent  absent  absent   shut
            restartContainer              shut  absent  absent  absent  absent   shut
            rollbackLastReInitialization  shut  absent  absent  absent  absent   shut
            commitLastReInitialization    shut  absent  absent  absent  absent   shut
            """);

    static TestNode node;
    static Master owner;
    static ContainerId container;

    @BeforeAll
    static void start(@TempDir Path dir) throws Exception {
        assumeTrue(OS.LINUX.isCurrentOs(), "the agent runs only on Linux");
        node = new TestNode(dir)
                .set("yarn.acl.enable", true)
                .set("yarn.admin.acl", "root2")
                .set("heddle.http.trust-user-name", true)
                .start();
        owner = node.application("alice");
        Master.Launch first = owner.container("echo a secret; exec sleep 600");
        first.acls.put(ApplicationAccessType.VIEW_APP, "bob");
        container = first.start();
        node.output(container);
    }

    @AfterAll
    static void stop() throws IOException {
        if (node != null) {
            node.close();
        }
    }

    @ParameterizedTest
    @EnumSource
    void route(Route route) throws Exception {
        for (String path : route.paths()) {
            List<String> answers = new ArrayList<>();
            for (String user : CALLERS) {
                answers.add(answer(route, path, user, ""));
            }
            answers.add(answer(route, path, "", pass(owner.id.toString(), Instant.now())));
            answers.add(answer(route, path, "alice", pass("application_1_0001", Instant.now())));

            assertThat(answers).as(path).isEqualTo(ROUTES.get(route.name()));
        }
    }

    private static String answer(Route route, String path, String user, String pass) throws Exception {
        if (route == Route.SHELL) {
            // Only a ticket opens it: a pass is none, and a name is not even looked at.
            Farewell end = Visitor.with(node, pass.isEmpty() ? user + "." : pass, false)
                    .farewell();
            return end.exitStatus().isEmpty() && end.reason().contains("ticket") ? "shut" : end.toString();
        }
        HttpResponse<String> reply = send(route == Route.OPTIONS ? "OPTIONS" : "GET", path, user, pass);
        boolean shows = reply.body().contains("a secret")
                || reply.body().contains("alice")
                || (reply.statusCode() == 200 && reply.body().contains(container.toString()));
        return reply.statusCode() + (shows ? "+" : "");
    }

    private static HttpResponse<String> send(String method, String path, String user, String pass) throws Exception {
        String filled = path.replace("{application}", owner.id.toString())
                .replace("{container}", container.toString())
                .replace("{user}", "anyone")
                .replace("{file}", "stdout");
        HttpRequest.Builder request = HttpRequest.newBuilder(
                        node.uri(filled + (user.isEmpty() ? "" : "?user.name=" + user)))
                .method(method, HttpRequest.BodyPublishers.noBody());
        return TestNode.send(pass.isEmpty() ? request : request.header(Pass.HEADER, pass));
    }

    private static String pass(String application, Instant issued) {
        return new Pass(application, "carol", issued).signed(node.manager.signingKey());
    }

    @Test
    void aPassThatIsAlteredExpiredOrATicketIsRefused() throws Exception {
        String path = Route.PLAIN_LOG.paths().get(0);
        String[] mine = pass("application_1_0001", Instant.now()).split("\\.", -1);
        String[] wanted = pass(owner.id.toString(), Instant.now()).split("\\.", -1);
        Map<String, String> refusals = Map.of(
                String.join(".", mine[0], mine[1], wanted[2], mine[3]),
                "not signed by",
                pass(owner.id.toString(), Instant.now().minus(Pass.LIFETIME).minusSeconds(1)),
                "has expired",
                Visitor.signed(node, Visitor.ticket(node, container, Instant.now())),
                "not signed by",
                "2.1.x.y",
                "Upgrade the agent");

        for (Map.Entry<String, String> refusal : refusals.entrySet()) {
            HttpResponse<String> reply = send("GET", path, "alice", refusal.getKey());
            assertThat(reply.statusCode()).isEqualTo(403);
            assertThat(reply.body()).contains(refusal.getValue());
        }
    }

    @Test
    void theAuditLogSaysWhoDidWhatAndWhoWasRefused() throws Exception {
        String path = Route.PLAIN_LOG.paths().get(0);
        String pass = pass(owner.id.toString(), Instant.now());
        send("GET", path, "", pass);
        send("GET", path, "dave", "");
        node.application("dave").stop(container);

        String audit = Files.readString(node.path("data/agent/audit/audit.log"), UTF_8);
        assertThat(audit.lines())
                .anyMatch(line -> line.matches(noted("alice", "token", "start", container.toString(), true)))
                .anyMatch(line -> line.matches(noted("dave", "token", "stop", container.toString(), false)))
                .anyMatch(line -> line.matches(noted("carol", "pass", "read-logs", ".*/stdout", true)))
                .anyMatch(line -> line.matches(noted("dave", "claim", "read-logs", ".*/stdout", false)));
        assertThat(audit).doesNotContain(pass);
    }

    private static String noted(String user, String proof, String action, String subject, boolean allowed) {
        return ".*'user':'%s','proof':'%s'.*'from':'127.0.0.1','action':'%s','subject':'%s','allowed':%b.*"
                .formatted(user, proof, action, subject, allowed)
                .replace('\'', '"');
    }

    static Stream<String> methods() {
        return ContainerManagementProtocolService.getDescriptor().getMethods().stream()
                .map(MethodDescriptor::getName);
    }

    @ParameterizedTest
    @MethodSource("methods")
    void method(String method) throws Exception {
        Master.Launch target = owner.container("trap '' QUIT; echo up; exec sleep 600");
        if (!method.equals("startContainers")) {
            node.output(target.start());
            target.version++;
        }
        List<String> answers = new ArrayList<>();
        for (String user : CALLERS) {
            ContainerManagementProtocol agent = user.isEmpty()
                    ? withNoToken("nobody")
                    : (user.equals("alice") ? owner : node.application(user)).agent();
            answers.add(answer(method, agent, target));
        }
        answers.add(answer(method, withNoToken("root2"), target));
        owner.stop(target.id);

        assertThat(answers).isEqualTo(METHODS.get(method));
    }

    private static String answer(String method, ContainerManagementProtocol agent, Master.Launch target)
            throws IOException {
        String refusal;
        try {
            SerializedException failure = call(method, agent, target).get(target.id);
            refusal = failure == null ? "done" : failure.getMessage();
        } catch (AccessControlException e) {
            return "shut";
        } catch (YarnException e) {
            refusal = e.getMessage();
        }
        return refusal.contains("belongs to another application")
                ? "foreign"
                : refusal.contains("does not support") ? "absent" : refusal;
    }

    @SuppressWarnings("deprecation")
    private static Map<ContainerId, SerializedException> call(
            String method, ContainerManagementProtocol agent, Master.Launch target) throws IOException, YarnException {
        ContainerId id = target.id;
        switch (method) {
            case "startContainers" -> {
                return agent.startContainers(StartContainersRequest.newInstance(List.of(target.request())))
                        .getFailedRequests();
            }
            case "stopContainers" -> {
                return agent.stopContainers(StopContainersRequest.newInstance(List.of(id)))
                        .getFailedRequests();
            }
            case "getContainerStatuses" -> {
                return agent.getContainerStatuses(GetContainerStatusesRequest.newInstance(List.of(id)))
                        .getFailedRequests();
            }
            case "increaseContainersResource" -> {
                return agent.increaseContainersResource(
                                IncreaseContainersResourceRequest.newInstance(List.of(target.token())))
                        .getFailedRequests();
            }
            case "updateContainer" -> {
                return agent.updateContainer(ContainerUpdateRequest.newInstance(List.of(target.token())))
                        .getFailedRequests();
            }
            case "signalToContainer" ->
                agent.signalToContainer(
                        SignalContainerRequest.newInstance(id, SignalContainerCommand.OUTPUT_THREAD_DUMP));
            case "localize" -> agent.localize(ResourceLocalizationRequest.newInstance(id, Map.of()));
            case "getLocalizationStatuses" ->
                agent.getLocalizationStatuses(GetLocalizationStatusesRequest.newInstance(List.of(id)));
            case "reInitializeContainer" ->
                agent.reInitializeContainer(ReInitializeContainerRequest.newInstance(
                        id, target.request().getContainerLaunchContext(), true));
            case "restartContainer" -> agent.restartContainer(id);
            case "rollbackLastReInitialization" -> agent.rollbackLastReInitialization(id);
            case "commitLastReInitialization" -> agent.commitLastReInitialization(id);
            default -> throw new AssertionError(method + " has no row");
        }
        return Map.of();
    }

    private static ContainerManagementProtocol withNoToken(String user) {
        Configuration hadoop = new Configuration(false);
        return UserGroupInformation.createRemoteUser(user).doAs((PrivilegedAction<ContainerManagementProtocol>) () ->
                (ContainerManagementProtocol) YarnRPC.create(hadoop)
                        .getProxy(
                                ContainerManagementProtocol.class,
                                new InetSocketAddress("127.0.0.1", node.id().getPort()),
                                hadoop));
    }

    private static Map<String, List<String>> table(String text) {
        Map<String, List<String>> rows = new HashMap<>();
        text.lines()
                .map(line -> List.of(line.split(" +", -1)))
                .forEach(cells -> rows.put(cells.get(0), cells.subList(1, cells.size())));
        return rows;
    }
}
