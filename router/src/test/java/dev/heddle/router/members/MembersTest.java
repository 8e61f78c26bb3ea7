package dev.heddle.router.members;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.heddle.router.config.RouterConfig;
import dev.heddle.yarn.config.ConfigException;
import dev.heddle.yarn.config.Settings;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The router's files. No manager runs, so every member is silent. */
class MembersTest {
    @TempDir
    Path folder;

    private final Map<String, String> keys = new HashMap<>(Map.of(
            "yarn.router.clientrm.address", "127.0.0.1:3",
            "yarn.resourcemanager.scheduler.address", "127.0.0.1:4",
            "heddle.clusters", "east",
            "heddle.cluster.east.conf", "east",
            "heddle.cluster.west.conf", "west",
            "heddle.router.rules", "etl",
            "heddle.router.rule.etl.clusters", "east"));
    private final List<Socket> unanswered = new ArrayList<>();

    @BeforeEach
    void writeMembers() throws IOException {
        for (String name : List.of("east", "west")) {
            // Bound and not listening, so that nothing else can answer there.
            Socket socket = new Socket();
            unanswered.add(socket);
            socket.bind(new InetSocketAddress("127.0.0.1", 0));
            write(folder.resolve(name), Map.of("yarn.resourcemanager.address", "127.0.0.1:" + socket.getLocalPort()));
        }
        write(folder.resolve("self"), Map.of("yarn.resourcemanager.address", "localhost:3"));
    }

    @AfterEach
    void free() throws IOException {
        for (Socket socket : unanswered) {
            socket.close();
        }
    }

    private static void write(Path conf, Map<String, String> values) throws IOException {
        Configuration file = new Configuration(false);
        values.forEach(file::set);
        Path draft = Files.createDirectories(conf).resolve("draft");
        try (OutputStream out = Files.newOutputStream(draft)) {
            file.writeXml(out);
        }
        Files.move(draft, conf.resolve("yarn-site.xml"), StandardCopyOption.ATOMIC_MOVE);
    }

    private Members start() throws IOException {
        write(folder, keys);
        Settings site = Settings.load(folder);
        return new Members(site, RouterConfig.read(site));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            heddle.cluster.east.conf             | self       | is this router itself
            heddle.clusters                      | east, East | lower-case letters
            heddle.clusters                      | east,east  | east is named twice
            heddle.clusters                      | east,north | heddle.cluster.north.conf
            heddle.cluster.east.conf             | nowhere    | nowhere
            heddle.router.rule.etl.clusters      | north      | Known: east.
            heddle.router.rule.etl.data-centres  | ams        | no cluster is in
            heddle.router.rule.etl.user          | ana        | a rule has no such part
            heddle.router.rules                  | other      | the rule other leads nowhere
            heddle.router.store                  | redis      | Write sqlite, or zookeeper
            """)
    void aMistakeIsRefusedAtTheStart(String key, String value, String message) {
        keys.put(key, value);
        assertThatThrownBy(this::start).isInstanceOf(ConfigException.class).hasMessageContaining(message);
    }

    @Test
    void oneClusterUnderTwoNamesIsRefused() {
        keys.putAll(Map.of("heddle.clusters", "east,west", "heddle.cluster.west.conf", "east"));
        assertThatThrownBy(this::start).hasMessageContaining("is also cluster east's");
    }

    @Test
    void membersAreAddedDrainedAndRemovedWhileItRuns() throws IOException {
        try (Members members = start()) {
            Member east = members.named("east").orElseThrow();
            keys.putAll(Map.of("heddle.clusters", "east,west", "heddle.cluster.east.draining", "true"));
            write(folder, keys);
            Awaitility.await().until(() -> members.toString().equals("east (draining), west"));
            assertThat(members.named("east")).containsSame(east);

            keys.putAll(Map.of("heddle.clusters", "west", "heddle.router.rules", ""));
            write(folder, keys);
            Awaitility.await().until(() -> members.toString().equals("west"));
            assertThat(members.chooser().rules()).isEmpty();
        }
    }

    @Test
    void anAnswerNamesTheMembersThatItLacks() throws IOException {
        try (Members members = start()) {
            assertThat(members.askAll(Member::offer).join().missing().orElseThrow())
                    .startsWith("Cluster east does not answer: 127.0.0.1:");
        }
    }
}
