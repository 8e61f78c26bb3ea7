package dev.heddle.agent;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.heddle.yarn.config.ConfigException;
import dev.heddle.yarn.logs.AgentClient;
import dev.heddle.yarn.logs.ContainerLogs;
import dev.heddle.yarn.logs.LogChoice;
import dev.heddle.yarn.logs.LogReader;
import dev.heddle.yarn.security.Pass;
import dev.heddle.yarn.security.Tls;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Optional;
import javax.net.ssl.SSLContext;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.junit.jupiter.api.Test;

class TlsTest extends NodeTest {
    private static final String PASSWORD = "not-a-secret";

    private final StringBuilder read = new StringBuilder();

    @Test
    void logsTravelOnlyOverTlsAndOnlyWithAPass() throws Exception {
        useCertificate("-1d");
        node.set("yarn.acl.enable", true).set("yarn.admin.acl", "root2").start();
        Master master = node.application();
        ContainerId id = master.start("echo hello");
        node.output(id);
        SSLContext trusting = Tls.client(node.settings()).orElseThrow();
        String pass = new Pass(master.id.toString(), "bob", Instant.now()).signed(node.manager.signingKey());
        String address = "127.0.0.1:" + node.registration().getHttpPort();

        assertThat(poll(master, id, address, trusting, Optional.empty()))
                .get()
                .asString()
                .contains("anonymous caller may not view");
        assertThat(poll(master, id, address, SSLContext.getDefault(), Optional.of(pass)))
                .get()
                .asString()
                .contains("cannot be trusted");
        assertThatThrownBy(() -> node.get("/health")).isInstanceOf(IOException.class);
        assertThat(read).isEmpty();

        assertThat(poll(master, id, address, trusting, Optional.of(pass))).isEmpty();
        assertThat(read).hasToString("hello\n");
        HttpRequest details = HttpRequest.newBuilder(URI.create("https://" + address + "/ws/v1/node/containers/" + id))
                .header(Pass.HEADER, pass)
                .build();
        assertThat(HttpClient.newBuilder()
                        .sslContext(trusting)
                        .build()
                        .send(details, HttpResponse.BodyHandlers.ofString())
                        .body())
                .contains("\"containerLogsLink\":\"https://");
    }

    @Test
    void anExpiredCertificateStopsTheAgent() throws Exception {
        useCertificate("-100d");

        assertThatThrownBy(node::launch).isInstanceOf(ConfigException.class).hasMessageContaining("expired at");
    }

    private Optional<String> poll(Master master, ContainerId id, String address, SSLContext tls, Optional<String> pass)
            throws IOException {
        LogReader reader = new LogReader(
                node.hadoop(),
                new AgentClient(node.hadoop(), Optional.of(tls), "bob", () -> pass),
                master.id,
                "alice",
                LogChoice.whole("stdout"::equals),
                (file, bytes) -> read.append(new String(bytes, UTF_8)));
        reader.poll(new ContainerLogs(id.toString(), address), false);
        return reader.refusal();
    }

    private void useCertificate(String start) throws Exception {
        Path store = node.path("keys.p12");
        String keytool =
                Path.of(System.getProperty("java.home"), "bin", "keytool").toString();
        assertThat(new ProcessBuilder(
                                keytool,
                                "-genkeypair",
                                "-keyalg",
                                "EC",
                                "-dname",
                                "CN=node",
                                "-ext",
                                "SAN=ip:127.0.0.1",
                                "-startdate",
                                start,
                                "-validity",
                                "90",
                                "-keystore",
                                store.toString(),
                                "-storepass",
                                PASSWORD)
                        .start()
                        .waitFor())
                .isZero();
        node.set("yarn.http.policy", "HTTPS_ONLY")
                .set("yarn.nodemanager.webapp.https.address", "127.0.0.1:0")
                .set("ssl.server.keystore.location", store)
                .set("ssl.server.keystore.password", PASSWORD)
                .set("ssl.client.truststore.location", store)
                .set("ssl.client.truststore.password", PASSWORD);
    }
}
