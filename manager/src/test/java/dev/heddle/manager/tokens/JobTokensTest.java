package dev.heddle.manager.tokens;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpServer;
import dev.heddle.cluster.id.ApplicationKey;
import dev.heddle.cluster.model.Durable.NodeSettings;
import dev.heddle.manager.published.Published;
import dev.heddle.manager.published.Uploads;
import dev.heddle.scheduler.reason.RefusedException;
import dev.heddle.yarn.wire.Ids;
import dev.heddle.yarn.wire.Secrets;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.util.Collections;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.WritableUtils;
import org.apache.hadoop.security.Credentials;
import org.apache.hadoop.security.token.Token;
import org.apache.hadoop.thirdparty.protobuf.ByteString;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.proto.YarnProtos.ApplicationSubmissionContextProto;
import org.apache.hadoop.yarn.proto.YarnProtos.ContainerLaunchContextProto;
import org.apache.hadoop.yarn.security.client.TimelineDelegationTokenIdentifier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Submissions that are refused before they reach the writer. The acceptance tests follow the others at a real HDFS. */
class JobTokensTest {
    private static final String HDFS = "HDFS_DELEGATION_TOKEN";

    @TempDir
    Path folder;

    private ServerSocket silent;
    private JobTokens tokens;
    private int lastId;

    @BeforeEach
    void listen() throws IOException {
        silent = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
    }

    private void start(String... settings) throws IOException {
        Published published = new Published(1, NodeSettings.NONE, new Uploads(false));
        Configuration hadoop = new YarnConfiguration();
        hadoop.setBoolean(YarnConfiguration.TIMELINE_SERVICE_ENABLED, true);
        tokens = new JobTokens(Given.config(folder, settings), Optional.of("HmacSHA1"), hadoop, null, published, null);
    }

    @AfterEach
    void stop() throws IOException {
        tokens.close();
        silent.close();
    }

    private ContainerLaunchContextProto.Builder carrying(Token<?>... given) throws IOException {
        Credentials credentials = new Credentials();
        Stream.of(given).forEach(token -> credentials.addToken(new Text("t" + credentials.numberOfTokens()), token));
        return ContainerLaunchContextProto.newBuilder().setTokens(Secrets.onWire(credentials));
    }

    private Token<?> ofSilentIssuer() {
        return Given.token(HDFS, (InetSocketAddress) silent.getLocalSocketAddress());
    }

    private CompletableFuture<String> submit(String user, ContainerLaunchContextProto.Builder launch) {
        return tokens.admit(
                user,
                ApplicationSubmissionContextProto.newBuilder()
                        .setApplicationId(Ids.onWire(new ApplicationKey(1, ++lastId)))
                        .setAmContainerSpec(launch)
                        .build(),
                step -> CompletableFuture.failedFuture(new IllegalStateException("passed on")));
    }

    @Test
    void anIssuerThatDoesNotAnswerFailsTheSubmissionAtTheDeadline() throws IOException {
        start("yarn.resourcemanager.delegation-token-renewer.thread-timeout=300ms");
        assertThatThrownBy(submit("ana", carrying(ofSilentIssuer()))::join)
                .hasMessageContainingAll("Failed to renew", HDFS, "no answer came within 300 ms");
    }

    @Test
    void onlySoMuchOfOneUsersWaitsForIssuers() throws IOException {
        start();
        ContainerLaunchContextProto.Builder large = carrying(ofSilentIssuer()).addCommand("x".repeat(15 << 20));
        for (int i = 0; i < 4; i++) {
            assertThat(submit("ana", large)).isNotDone();
        }
        assertThatThrownBy(() -> submit("ana", large))
                .isInstanceOf(RefusedException.class)
                .hasMessageContaining("64 MiB");
        assertThat(submit("bo", large)).isNotDone();
        assertThatThrownBy(submit("ana", carrying())::join).hasMessageContaining("passed on");
    }

    @Test
    void whatIsTooLargeOrCannotBeReadIsRefused() throws IOException {
        start();
        Token<?>[] many = Collections.nCopies(1001, ofSilentIssuer()).toArray(Token<?>[]::new);
        assertThatThrownBy(() -> submit("ana", carrying(many))).hasMessageContaining("Too many tokens in a submission");
        assertThatThrownBy(() -> submit(
                        "ana", carrying(new Token<>(new byte[] {0, 9}, new byte[0], new Text(HDFS), new Text()))))
                .hasMessageContainingAll(HDFS, "cannot be read");
        assertThatThrownBy(() -> submit("ana", carrying().setTokensConf(ByteString.copyFrom(new byte[12_801]))))
                .hasMessageContaining("max-conf-size-bytes");
        // One setting, whose key claims two gigabytes.
        ByteString boastful = ByteString.copyFrom(new byte[] {1, -116, 127, -1, -1, -1});
        assertThatThrownBy(() -> submit("ana", carrying().setTokensConf(boastful)))
                .hasMessageContaining("Configuration.write");
    }

    @Test
    void aSubmissionsSettingsMayOnlySayWhereAFileSystemIs() throws IOException {
        start();
        Configuration given = new Configuration(false);
        given.set("dfs.nameservices", "far");
        given.set("dfs.namenode.rpc-address.far", "${hadoop.zk.auth}");
        given.set("hadoop.rpc.protection", "authentication");
        assertThat(IssuerSettings.read(
                        ByteString.copyFrom(WritableUtils.toByteArray(given)),
                        Given.config(folder).maxSettingsBytes()))
                .isEqualTo(Map.of("dfs.nameservices", "far"));
    }

    @Test
    void aRefusalGivesTheIssuersWordsButNeverTheToken() throws IOException {
        start();
        HttpServer webHdfs = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        webHdfs.createContext("/", exchange -> {
            byte[] body = """
    {"RemoteException": {"exception": "IOException", "javaClassName": "java.io.IOException", "message": "Bad: %s"}}
    """.formatted(exchange.getRequestURI()).getBytes(UTF_8);
            exchange.getResponseHeaders().add("Content-Type", "application/json");
            exchange.sendResponseHeaders(400, body.length);
            exchange.getResponseBody().write(body);
            exchange.close();
        });
        webHdfs.start();
        try {
            Token<?> token = Given.token("WEBHDFS delegation", webHdfs.getAddress());
            assertThatThrownBy(submit("ana", carrying(token))::join)
                    .hasMessageContainingAll("Bad: /webhdfs", "token=...")
                    .hasMessageNotContaining(token.encodeToUrlString());
        } finally {
            webHdfs.stop(0);
        }
    }

    @Test
    void aKindWhoseLibraryIsMissingStopsNoJob() throws IOException {
        start();
        Token<?> timeline = new Token<>(
                new TimelineDelegationTokenIdentifier(new Text("ana"), new Text("rm"), null).getBytes(),
                new byte[1],
                TimelineDelegationTokenIdentifier.KIND_NAME,
                ofSilentIssuer().getService());
        assertThatThrownBy(submit("ana", carrying(timeline))::join).hasMessageContaining("passed on");
    }
}
