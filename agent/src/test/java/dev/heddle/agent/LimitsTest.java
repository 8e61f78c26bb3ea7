package dev.heddle.agent;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.heddle.yarn.shell.Ticket;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.io.RandomAccessFile;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.UUID;
import java.util.zip.GZIPOutputStream;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarConstants;
import org.apache.hadoop.yarn.api.protocolrecords.StopContainersRequest;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.LocalResource;
import org.apache.hadoop.yarn.api.records.LocalResourceType;
import org.apache.hadoop.yarn.api.records.LocalResourceVisibility;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** Each limit is passed, on one agent with a small heap that ends at its first OutOfMemoryError, as a real one does. */
class LimitsTest {
    /** In Hadoop's variable-length coding: 2,000,000,000. */
    private static final String TWO_GIGABYTES = "8c77359400";

    static TestNode node;
    static Process agent;

    private final Master master = node.application();

    @BeforeAll
    static void start(@TempDir Path dir) throws Exception {
        assumeTrue(OS.LINUX.isCurrentOs(), "the agent runs only on Linux");
        node = new TestNode(dir)
                .set("heddle.http.trust-user-name", true)
                .set("heddle.agent.shell.max-open-per-user", 2);
        node.heapMb = 128;
        agent = node.startProcess();
    }

    @AfterEach
    void othersAreStillServed() throws Exception {
        assertThat(agent.isAlive()).as(Files.readString(node.path("agent.out"))).isTrue();
        assertThat(node.end(node.application("bob").start("exit 7")).getExitStatus())
                .isEqualTo(7);
    }

    @AfterAll
    static void stop() throws IOException {
        if (node != null) {
            node.close();
        }
    }

    @Test
    void aMessage() throws Exception {
        Master.Launch launch = master.container("true");
        launch.environment.put("A", "x".repeat(33 << 20));

        // Hadoop's server logs the length and the limit, and hangs up with the message unread.
        assertThatThrownBy(launch::send).isInstanceOf(IOException.class);
    }

    @Test
    void aLaunchContext() throws Exception {
        Master.Launch large = master.container("true");
        large.environment.put("A", "x".repeat(16 << 20));
        Master.Launch many = master.container("true")
                .with("0", node.path("yarn-site.xml"), LocalResourceType.FILE, LocalResourceVisibility.PRIVATE);
        LocalResource resource = many.resources.get("0");
        for (int i = 1; i <= 20_000; i++) {
            many.resources.put(String.valueOf(i), resource);
        }

        assertThat(large.refusal()).hasMessageContaining("the limit is 16777216");
        assertThat(many.refusal()).hasMessageContaining("20001 resources, and the limit is 20000");
    }

    @Test
    void containersInACall() throws Exception {
        StopContainersRequest request =
                StopContainersRequest.newInstance(Collections.nCopies(4097, master.container("true").id));

        assertThatThrownBy(() -> master.agent().stopContainers(request)).hasMessageContaining("the limit is 4096");
    }

    @Test
    void tokensThatClaimGigabytes() throws Exception {
        Master.Launch own = master.container("true");
        own.tokens = ByteBuffer.wrap(HexFormat.of().parseHex("48445453" + "00" + "01" + "00" + TWO_GIGABYTES));
        Master.Launch shuffle = master.container("true");
        shuffle.serviceData.put(
                "mapreduce_shuffle", ByteBuffer.wrap(HexFormat.of().parseHex(TWO_GIGABYTES)));

        assertThat(own.refusal()).hasMessageContaining("credentials format");
        assertThat(shuffle.refusal()).hasMessageContaining("is not a job's token");
    }

    @Test
    void aTarEntryWithAnEndlessName() throws Exception {
        Path archive = node.path("name.tgz");
        TarArchiveEntry name = new TarArchiveEntry("././@LongLink", TarConstants.LF_GNUTYPE_LONGNAME);
        name.setSize(200 << 20);
        byte[] header = new byte[512];
        name.writeEntryHeader(header);
        try (OutputStream out = new GZIPOutputStream(Files.newOutputStream(archive))) {
            out.write(header);
            for (int i = 0; i < 200; i++) {
                out.write("a".repeat(1 << 20).getBytes(US_ASCII));
            }
        }

        assertThat(diagnosticsWith(archive)).contains("name and attributes take more than 262144 bytes");
    }

    @Test
    void aZipWithAHugeIndex() throws Exception {
        Path archive = node.path("index.zip");
        int indexBytes = 130 << 20;
        try (RandomAccessFile file = new RandomAccessFile(archive.toFile(), "rw")) {
            file.seek(indexBytes);
            file.write(ByteBuffer.allocate(22)
                    .order(ByteOrder.LITTLE_ENDIAN)
                    .putInt(0x06054b50)
                    .putInt(12, indexBytes)
                    .array());
        }

        assertThat(diagnosticsWith(archive)).contains("its index takes more than 67108864 bytes");
    }

    private String diagnosticsWith(Path archive) throws Exception {
        return node.end(master.container("true")
                        .with("a", archive, LocalResourceType.ARCHIVE, LocalResourceVisibility.APPLICATION)
                        .start())
                .getDiagnostics();
    }

    @Test
    void aRequestsBodyIsNeverReadAndItsHeadersAreBounded() throws Exception {
        try (Socket body = ask("POST /ws/v1/node/info HTTP/1.1\r\nContent-Length: 9000000000");
                Socket headers = ask("GET /health HTTP/1.1\r\nX: " + "x".repeat(65 << 10))) {
            assertThat(statusOf(body)).contains(" 413 ");
            assertThat(statusOf(headers)).contains(" 431 ");
        }
    }

    @Test
    void logsBeingSent() throws Exception {
        ContainerId id = master.start("echo ready; truncate -s 1G \"${LOG_DIRS}/big\"; exec sleep 600");
        TestNode.eventually()
                .until(() -> Files.exists(node.logDir(id).resolve("big"))
                        && Files.size(node.logDir(id).resolve("big")) > 0);
        String logs = "/node/containerlogs/" + id + "/alice/";
        List<Socket> stalled = new ArrayList<>();
        try {
            for (String user : List.of("u1", "u2", "u3", "u4")) {
                assertThat(node.get(logs + "stdout?user.name=" + user).body()).isEqualTo("ready\n");
                while (stalled.size() < 32 * Integer.parseInt(user.substring(1))) {
                    Socket reader = ask("GET " + logs + "big?user.name=" + user + " HTTP/1.1");
                    // The reply above may have arrived a moment before its place was given back.
                    if (statusOf(reader).contains(" 200 ")) {
                        stalled.add(reader);
                    } else {
                        reader.close();
                    }
                }
                assertThat(node.get(logs + "stdout?user.name=" + user).body())
                        .contains(user.equals("u4") ? "sending 128 logs already" : "sending 32 logs to " + user);
            }
            assertThat(node.get("/health").statusCode()).isEqualTo(200);
        } finally {
            for (Socket reader : stalled) {
                reader.close();
            }
            master.stop(id);
        }
    }

    @Test
    void shells() throws Exception {
        ContainerId id = master.start(NodeTest.LINGER);
        List<Visitor> open = List.of(Visitor.of(node, id, false), Visitor.of(node, id, false));
        open.forEach(shell -> shell.type("echo in\n").sees("in"));
        Ticket another =
                new Ticket(UUID.randomUUID(), id.toString(), node.id().toString(), "bob", "192.0.2.8", Instant.now());

        assertThat(Visitor.of(node, id, false).farewell().reason())
                .contains("your limit of 2 shells", "max-open-per-user");
        Visitor.with(node, Visitor.signed(node, another), false)
                .type("echo in too\n")
                .sees("in too");
        master.stop(id);
    }

    private static Socket ask(String head) throws IOException {
        Socket socket = new Socket();
        socket.setReceiveBufferSize(4096);
        socket.setSoTimeout(60_000);
        socket.connect(new InetSocketAddress(
                InetAddress.getLoopbackAddress(), node.registration().getHttpPort()));
        socket.getOutputStream().write((head + "\r\nHost: node\r\n\r\n").getBytes(US_ASCII));
        return socket;
    }

    private static String statusOf(Socket socket) throws IOException {
        return new BufferedReader(new InputStreamReader(socket.getInputStream(), US_ASCII)).readLine();
    }
}
