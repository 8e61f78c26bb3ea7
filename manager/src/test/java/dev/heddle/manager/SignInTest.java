package dev.heddle.manager;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofDays;
import static java.time.Duration.ofSeconds;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.heddle.api.AccessToken;
import dev.heddle.api.Json;
import dev.heddle.api.Page;
import dev.heddle.yarn.config.ConfigException;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.hadoop.yarn.api.protocolrecords.GetApplicationsRequest;
import org.apache.hadoop.yarn.api.protocolrecords.KillApplicationRequest;
import org.apache.hadoop.yarn.api.records.ApplicationAccessType;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ApplicationSubmissionContext;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The ways to sign in over HTTP that need no KDC, and what the audit log makes of them. */
class SignInTest {
    private static final String PROXY_SECRET = "known only to the proxy";

    @TempDir
    Path folder;

    private Site site;
    private ApplicationId job;

    private void start(String... settings) throws Exception {
        site = new Site(folder, "yarn.acl.enable=true", "yarn.admin.acl=boss")
                .set(settings)
                .queues("<queue name='root'><aclAdministerApps> </aclAdministerApps><aclSubmitApps> </aclSubmitApps>"
                        + "<queue name='open'><aclSubmitApps>*</aclSubmitApps></queue><queue name='closed'/></queue>")
                .start();
        job = site.submit("open");
    }

    @AfterEach
    void stop() {
        site.close();
    }

    private String[] bearer(String user) {
        return new String[] {
            "Authorization",
            "Bearer " + site.operations().issueAccessToken("script", user, null).secret()
        };
    }

    private int read(String... headers) throws Exception {
        return site.get("/api/v1/applications/" + job, headers).statusCode();
    }

    private int kill(String query, String... headers) throws Exception {
        return site.send("POST", "/api/v1/applications/" + job + "/kill" + query, "", headers)
                .statusCode();
    }

    private static String cookieOf(HttpResponse<String> reply) {
        return reply.headers().firstValue("Set-Cookie").orElseThrow().replaceFirst(";.*", "");
    }

    private List<String> audited(String action) throws IOException {
        List<String> lines = new ArrayList<>();
        for (String line : Files.readAllLines(folder.resolve("data/manager/audit/audit.log"))) {
            JsonNode entry = Json.MAPPER.readTree(line);
            if (entry.path("action").asText().equals(action)) {
                lines.add(Stream.of("user", "proof", "from", "subject", "allowed")
                        .map(field -> entry.path(field).asText())
                        .collect(joining(" | ")));
            }
        }
        return lines;
    }

    @Test
    void anAccessTokenOutlivesARestartAndEndsWhenItIsRevoked() throws Exception {
        start();
        String[] token = bearer(Site.OWNER);
        site.restart();
        assertThat(read(token)).isEqualTo(200);
        assertThat(read(token[0], token[1].replaceFirst(".$", token[1].endsWith("0") ? "1" : "0")))
                .isEqualTo(401);

        site.operations()
                .revokeAccessToken(
                        Page.collect(site.operations()::accessTokens).get(0).id());
        assertThat(read(token)).isEqualTo(401);
        site.restart();
        assertThat(site.get("/api/v1/cluster", token).body()).contains("wrong, expired or revoked");
    }

    @Test
    void anAccessTokenExpiresAndCannotMakeAnother() throws Exception {
        start();
        assertThat(site.send("POST", "/api/v1/tokens?name=more", "", bearer("boss"))
                        .statusCode())
                .isEqualTo(403);
        assertThatThrownBy(() -> site.operations().issueAccessToken("for ever", null, ofDays(400)))
                .hasMessageContaining("366 days");

        String secret = site.operations()
                .issueAccessToken("brief", Site.OWNER, ofSeconds(1))
                .secret();
        Site.eventually().until(() -> read("Authorization", "Bearer " + secret) == 401);
        assertThat(Page.collect(site.operations()::accessTokens))
                .extracting(AccessToken::name)
                .containsExactly("script");
    }

    @Test
    void aUsersAccessTokensAreCounted() throws Exception {
        start();
        for (int token = 0; token < 100; token++) {
            bearer("eve");
        }

        assertThatThrownBy(() -> bearer("eve")).hasMessageContaining("100 for a user");
        assertThat(read(bearer(Site.OWNER))).isEqualTo(200);
    }

    @Test
    void noFileHoldsATokensSecretEvenIfItIsSentInTheWrongPlace() throws Exception {
        start();
        String secret =
                site.operations().issueAccessToken("script", Site.OWNER, null).secret();
        site.send("DELETE", "/api/v1/tokens/" + secret, "");
        assertThat(site.change("DELETE", "/api/v1/tokens/" + secret, "").body())
                .contains("No such")
                .doesNotContain(secret);

        try (Stream<Path> files = Files.walk(folder.resolve("data"))) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                assertThat(new String(Files.readAllBytes(file), UTF_8))
                        .as("%s", file)
                        .doesNotContain(secret.substring(secret.lastIndexOf('_') + 1));
            }
        }
        assertThat(Files.getPosixFilePermissions(folder.resolve("data/manager/audit")))
                .isEqualTo(PosixFilePermissions.fromString("rwx------"));
    }

    @Test
    void aBrowsersCookieOnlyReadsAndEndsWithItsToken() throws Exception {
        start();
        HttpResponse<String> signedIn = site.get("/signed-in", bearer(Site.OWNER));
        String cookie = cookieOf(signedIn);

        assertThat(signedIn.headers().firstValue("Set-Cookie").orElseThrow()).contains("HttpOnly", "SameSite=Lax");
        assertThat(read("Cookie", "theme=dark; " + cookie)).isEqualTo(200);
        assertThat(read("Cookie", cookie.replace("u=ana", "u=boss"))).isEqualTo(401);
        assertThat(kill("", "Cookie", cookie)).isEqualTo(401);

        site.operations()
                .revokeAccessToken(
                        Page.collect(site.operations()::accessTokens).get(0).id());
        assertThat(read("Cookie", cookie)).isEqualTo(401);
    }

    @Test
    void aClaimedNameCountsOnlyWhereTheSiteSaysSo() throws Exception {
        start();
        assertThat(kill("?user.name=ana")).isEqualTo(401);

        site.set("heddle.http.trust-user-name=true").restart();
        assertThat(kill("?user.name=eve")).isEqualTo(403);
        assertThat(site.send("POST", "/api/v1/tokens?name=x&user.name=boss", "").statusCode())
                .isEqualTo(403);
        assertThat(kill("", "Cookie", cookieOf(site.send("OPTIONS", "/ws/v1/cluster?user.name=ana", ""))))
                .isEqualTo(200);
    }

    @Test
    void theProxysWordCountsOnlyFromItsAddressAndWithItsSecret() throws Exception {
        Path secret = Files.writeString(folder.resolve("secret"), "\uFEFF" + PROXY_SECRET + "\r\n");
        start("heddle.http.trusted-proxy.addresses=127.0.0.0/24", "heddle.http.trusted-proxy.secret-file=" + secret);
        String[] ana = {
            "X-Forwarded-User", "ana", "X-Heddle-Proxy-Secret", PROXY_SECRET, "X-Forwarded-For", "192.0.2.1, 192.0.2.7"
        };

        assertThat(site.get("/api/v1/cluster").statusCode()).isEqualTo(401);
        assertThat(site.get("/health").statusCode()).isEqualTo(200);
        assertThat(read("X-Forwarded-User", "ana")).isEqualTo(403);
        assertThat(read("X-Forwarded-User", "eve, ana", "X-Heddle-Proxy-Secret", PROXY_SECRET))
                .isEqualTo(403);
        assertThat(site.send("POST", "/api/v1/tokens?name=mine", "", ana).statusCode())
                .isEqualTo(200);
        assertThat(site.send("POST", "/api/v1/tokens?name=theirs&user=boss", "", ana)
                        .statusCode())
                .isEqualTo(403);
        assertThat(kill("", ana)).isEqualTo(200);
        assertThat(audited("kill")).containsExactly("ana | proxy | 192.0.2.7 | " + job + " | true");

        site.set("heddle.http.trusted-proxy.addresses=127.0.0.2").restart();
        assertThat(read(ana)).isEqualTo(403);
    }

    @Test
    void aProxyUserActsOnlyForThoseThatItMay() throws Exception {
        start(
                "heddle.http.trusted-proxy.addresses=127.0.0.1",
                "hadoop.proxyuser.gateway.hosts=127.0.0.1",
                "hadoop.proxyuser.gateway.users=ana");

        assertThat(kill("?doAs=boss", "X-Forwarded-User", "gateway")).isEqualTo(403);
        assertThat(kill("?doAs=ana", "X-Forwarded-User", "eve")).isEqualTo(403);
        assertThat(audited("connect")).extracting(line -> line.split(" ")[0]).containsExactly("gateway", "eve");
        assertThat(kill("?doAs=ana", bearer("gateway"))).isEqualTo(400);
        assertThat(kill("?doAs=ana", "X-Forwarded-User", "gateway")).isEqualTo(200);
    }

    @Test
    void aPageOfAnotherOriginChangesNothingWhateverItsReaderHolds() throws Exception {
        start("heddle.http.trusted-proxy.addresses=127.0.0.1");

        assertThat(kill("", "X-Forwarded-User", "ana", "Origin", "null")).isEqualTo(403);
        assertThat(kill("", "X-Forwarded-User", "ana", "Sec-Fetch-Site", "same-site"))
                .isEqualTo(403);
        assertThat(audited("connect")).hasSize(2);
        assertThat(kill(
                        "",
                        "X-Forwarded-User",
                        "ana",
                        "Sec-Fetch-Site",
                        "same-origin",
                        "Origin",
                        "https://front.example"))
                .isEqualTo(200);
    }

    @Test
    void theAuditLogHasWhoDidWhatFromWhereAndWhetherItWasAllowed() throws Exception {
        start();
        ApplicationId rejected = site.submit("closed");
        kill("", bearer("eve\"}"));
        assertThatThrownBy(() -> site.client("eve").forceKillApplication(KillApplicationRequest.newInstance(job)))
                .isInstanceOf(YarnException.class);
        site.client("boss").forceKillApplication(KillApplicationRequest.newInstance(job));

        assertThat(audited("submit")).contains("ana | claim | 127.0.0.1 | " + job + " to open | true");
        assertThat(audited("enter-queue")).containsExactly("ana | claim | 127.0.0.1 | " + rejected + " | false");
        assertThat(audited("kill"))
                .containsExactly(
                        "eve\"} | access-token | 127.0.0.1 | " + job + " | false",
                        "eve | claim | 127.0.0.1 | " + job + " | false",
                        "boss | claim | 127.0.0.1 | " + job + " | true");
    }

    @Test
    void theModifyListAndAQueuesNamedAdministratorsCountAndItsDefaultGivesNoLogs() throws Exception {
        start();
        ApplicationSubmissionContext shared = site.submission("open");
        shared.getAMContainerSpec().setApplicationACLs(Map.of(ApplicationAccessType.MODIFY_APP, "max"));
        job = site.submit(shared);
        String logs = "/api/v1/applications/" + job + "/logs";
        site.queues("<queue name='open'><aclAdministerApps>lead</aclAdministerApps></queue>")
                .restart();

        assertThat(read(bearer("eve")))
                .as("everybody administers root by default")
                .isEqualTo(200);
        assertThat(site.get(logs, bearer("eve")).statusCode()).isEqualTo(403);
        assertThat(site.get(logs, bearer("lead")).statusCode())
                .as("let in, and there are none")
                .isEqualTo(404);

        site.queues("<queue name='root'><aclAdministerApps> </aclAdministerApps><queue name='open'/></queue>")
                .restart();
        assertThat(read(bearer("max"))).isEqualTo(403);
        assertThat(kill("", bearer("max"))).isEqualTo(200);
    }

    @Test
    void listsCanLeaveOutWhatTheCallerMayNotView() throws Exception {
        start("yarn.webapp.filter-entity-list-by-user=true");

        assertThat(site.get("/api/v1/applications", bearer("eve")).body()).doesNotContain(job.toString());
        assertThat(site.get("/api/v1/applications", bearer("ana")).body()).contains(job.toString());
        assertThat(site.client("eve")
                        .getApplications(GetApplicationsRequest.newInstance())
                        .getApplicationList())
                .isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            hadoop.http.authentication.type=com.example.Handler | will not run open
            hadoop.http.authentication.type=kerberos            | keytab cannot be read
            heddle.http.trusted-proxy.addresses=*               | IP addresses
            heddle.http.trusted-proxy.addresses=0.0.0.0/0       | IP addresses
            heddle.http.trusted-proxy.addresses=proxy.example   | IP addresses
            yarn.http.policy=HTTPS                              | HTTPS_ONLY or HTTP_ONLY
            yarn.http.policy=HTTPS_ONLY                         | no key store is named
            """)
    void aSignInThatCannotWorkStopsTheManager(String setting, String cause) throws Exception {
        site = new Site(folder, setting, "hadoop.http.authentication.kerberos.keytab=" + folder.resolve("none"));

        assertThatThrownBy(site::start).isInstanceOf(ConfigException.class).hasMessageContaining(cause);
    }
}
