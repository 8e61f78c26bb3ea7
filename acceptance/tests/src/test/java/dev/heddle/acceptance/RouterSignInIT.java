package dev.heddle.acceptance;

import static dev.heddle.acceptance.TestCluster.Maker.HEDDLE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.yarn.security.Spnego;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.PrivilegedExceptionAction;
import java.util.Map;
import java.util.function.Function;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

/** Through a router's web port, each caller has the rights that the member gives that caller, and no more. */
@Tag("slow")
class RouterSignInIT {
    private static final String ADD_LABEL = "/ws/v1/cluster/add-node-labels";
    private static final String LABEL = "{'nodeLabelInfo': {'name': 'ssd'}}";

    @TempDir(cleanup = CleanupMode.ON_SUCCESS)
    Path folder;

    @Test
    void underKerberosTheRouterSpeaksOnlyForThoseWhoHaveProvedTheirName() throws Exception {
        Map<String, String> rules = Map.of(
                "yarn.scheduler.capacity.root.acl_administer_queue",
                "admin",
                "hadoop.proxyuser.rm.groups",
                "staff,admins");
        try (TestCluster member = TestCluster.kerberised(folder.resolve("member"), rules)) {
            member.startManager(HEDDLE);
            Map<String, String> login = Map.of(
                    "yarn.router.kerberos.principal",
                    Kdc.principal("rm"),
                    "yarn.router.keytab.file",
                    member.kdc().keytab("rm").toString());
            Map<String, String> keys = TestCluster.routerKeys(Map.of("closed", member));
            keys.putAll(login);
            Map<String, String> laxKeys = TestCluster.routerKeys(Map.of("closed", member));
            laxKeys.putAll(login);
            laxKeys.putAll(Map.of("hadoop.http.authentication.type", "simple", "heddle.http.trust-user-name", "true"));
            try (TestCluster router = TestCluster.kerberised(folder.resolve("router"), member.kdc(), keys);
                    TestCluster lax = TestCluster.kerberised(folder.resolve("lax"), member.kdc(), laxKeys)) {
                router.startRouter();
                String job = assertRights(user -> new WebCaller(
                        router.console(),
                        () -> Map.of("Authorization", member.kdc().logIn(user).doAs((PrivilegedExceptionAction<String>)
                                () -> Spnego.authorization("localhost")))));
                WebCaller.anonymous(router).get("/api/v1/applications").refusal(401);
                assertThat(router.actAs("alice").heddle("app", job).succeeds().out())
                        .containsPattern("Cluster +closed");
                assertThat(auditOf(member)).contains("\"user\":\"alice\",\"proof\":\"kerberos\",\"actor\":\"rm\"");

                lax.startRouter();
                assertThat(WebCaller.anonymous(lax)
                                .get("/api/v1/applications?user.name=admin")
                                .refusal(403))
                        .contains("does not believe user.name");
                WebCaller.anonymous(lax)
                        .send("POST", ADD_LABEL + "?user.name=admin", LABEL)
                        .refusal(403);
            }
        }
    }

    @Test
    void withNoKerberosTheRouterNeedsAProxyUsersToken() throws Exception {
        Map<String, String> rules = Map.of(
                "yarn.acl.enable", "true",
                "yarn.admin.acl", "admin",
                "yarn.scheduler.capacity.root.acl_administer_queue", "admin",
                "hadoop.http.authentication.simple.anonymous.allowed", "false",
                "hadoop.proxyuser.gateway.hosts", "127.0.0.1",
                "hadoop.proxyuser.gateway.users", "alice,bob,admin");
        try (TestCluster member = TestCluster.start(folder.resolve("member"), rules, HEDDLE)) {
            Map<String, String> keys = TestCluster.routerKeys(Map.of("closed", member));
            keys.put("heddle.http.trusted-proxy.addresses", "127.0.0.1");
            try (TestCluster router = new TestCluster(folder.resolve("router"), keys);
                    TestCluster open =
                            new TestCluster(folder.resolve("open"), TestCluster.routerKeys(Map.of("closed", member)))) {
                open.startRouter();
                assertThat(WebCaller.anonymous(open).get("/api/v1/applications").refusal(401))
                        .as("though this router can read the operator's token")
                        .contains("only for signed-in users");

                String token = member.heddle("token", "create", "router", "--user", "gateway")
                        .succeeds()
                        .out();
                // As for a router on another machine.
                Files.delete(member.folder().resolve("data/manager/operator.token"));
                router.startRouter();
                Function<String, WebCaller> as =
                        user -> new WebCaller(router.console(), () -> Map.of("X-Forwarded-User", user));
                assertThat(as.apply("admin").get("/api/v1/applications").refusal(403))
                        .contains("cannot speak for you");

                Files.writeString(router.folder().resolve("data/router/closed.token"), token);
                assertRights(as);
                assertThat(auditOf(member))
                        .contains("\"user\":\"alice\",\"proof\":\"access-token\",\"actor\":\"gateway\"");
                WebCaller holder =
                        new WebCaller(member.console(), () -> Map.of("Authorization", "Bearer " + token.strip()));
                assertThat(holder.get("/api/v1/cluster?doAs=admin").refusal(400))
                        .contains("doAs does not count with a token");
            }
        }
    }

    /** Alice owns a job, bob has no right to it, and the member lets nobody speak for carol. Returns the job. */
    private static String assertRights(Function<String, WebCaller> as) throws Exception {
        String id = as.apply("alice").submit("?user.name=admin", "'unmanaged-AM': true");
        String job = "/api/v1/applications/" + id;
        assertThat(as.apply("alice").get(job).json().at("/application/user").asText())
                .isEqualTo("alice");
        assertThat(as.apply("bob").get(job).refusal(403)).contains("bob", "may not view");
        as.apply("bob").get(job + "/logs").refusal(403);
        as.apply("bob").send("POST", job + "/kill", "").refusal(403);
        assertThat(as.apply("carol").get("/api/v1/nodes").refusal(403)).contains("not allowed to impersonate carol");
        assertThat(as.apply("alice").send("POST", ADD_LABEL, LABEL).refusal(403))
                .contains("not an administrator");
        as.apply("admin").send("POST", ADD_LABEL, LABEL).refusal(200);
        as.apply("admin").send("POST", "/api/v1/tokens?name=mine", "").refusal(501);
        assertThat(as.apply("alice")
                        .send("POST", job + "/kill", "")
                        .json()
                        .path("state")
                        .asText())
                .isEqualTo("KILLED");
        return id;
    }

    private static String auditOf(TestCluster member) throws IOException {
        return Files.readString(member.folder().resolve("data/manager/audit/audit.log"));
    }
}
