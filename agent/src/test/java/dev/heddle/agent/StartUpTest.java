package dev.heddle.agent;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.heddle.agent.meter.MemoryPolicy;
import dev.heddle.agent.process.Machine;
import dev.heddle.agent.protocol.Capacity;
import dev.heddle.yarn.config.ConfigException;
import dev.heddle.yarn.config.Settings;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.assertj.core.api.AbstractThrowableAssert;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class StartUpTest extends NodeTest {
    private AbstractThrowableAssert<?, ? extends Throwable> assertRefused() {
        return assertThatThrownBy(node::launch).isInstanceOf(ConfigException.class);
    }

    @ParameterizedTest
    @ValueSource(strings = {"yarn.nodemanager.address", "yarn.nodemanager.webapp.address"})
    void aPortInUseIsNamedAndNothingIsLeftOpen(String key) throws Exception {
        try (ServerSocket taken = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            node.set(key, "127.0.0.1:" + taken.getLocalPort());
            assertRefused().hasMessageContainingAll(key, "cannot listen on 127.0.0.1:" + taken.getLocalPort());
        }
        node.start();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            yarn.nodemanager.resource.memory-mb    | 8g          | a whole number
            yarn.nodemanager.resource.cpu-vcores   | 0           | too small
            yarn.nodemanager.resource-type.fpga    | 2           | no such resource type
            yarn.nodemanager.local-dirs            | hdfs://a/b  | not a folder on this machine
            yarn.nodemanager.log-dirs              | ${nowhere}  | not a folder on this machine
            yarn.nodemanager.aux-services          | a-b         | cannot name a service
            yarn.nodemanager.aux-services          | mine        | aux-services.mine.class
            yarn.resourcemanager.ha.enabled        | true        | no manager is named
            hadoop.security.authentication         | kerberos    | will not run open
            """)
    void aBadValueIsRefusedBeforeAnythingIsWritten(String key, String value, String why) {
        node.set(key, value);

        assertRefused().hasMessageContainingAll(key, why);
        assertThat(node.path("data")).doesNotExist();
    }

    @Test
    void theDefaultsAloneAreAConfiguration() throws Exception {
        AgentConfig config = AgentConfig.read(Settings.load(Files.createDirectory(node.path("empty"))));

        assertThat(config.capacity()).isEqualTo(new Capacity(8192, 8, Map.of()));
        assertThat(config.disks().logDirs()).singleElement().asString().endsWith("/userlogs");
        assertThat(config.memoryPolicy()).isEqualTo(MemoryPolicy.WHEN_SHORT);
        assertThat(config.leavesWorkRunning()).isTrue();
    }

    @Test
    void hardwareIsDetectedWhenAskedFor() throws Exception {
        node.set("yarn.nodemanager.resource.detect-hardware-capabilities", true)
                .set("yarn.nodemanager.resource.system-reserved-memory-mb", 100);

        Capacity capacity = AgentConfig.read(node.settings()).capacity();

        assertThat(capacity.memoryMb()).isEqualTo((Machine.read().totalBytes() >> 20) - 100);
        assertThat(capacity.cores()).isPositive();
    }

    @Test
    void aSecondAgentOnTheSameDataFolderStops() throws Exception {
        node.start();

        assertRefused().hasMessageContaining("Another agent is using the data folder");
        assertThat(node.launchProcess().waitFor()).isEqualTo(1);
        assertThat(node.path("agent.out")).content().contains("Another agent is using the data folder");
    }

    @Test
    void aNewerFormatIsRefusedAndLeftAlone() throws Exception {
        Path format = Files.writeString(
                Files.createDirectories(node.path("data/agent")).resolve("format"), "4\n");

        assertRefused().hasMessageContaining("is of format 4, and this agent reads format 3");
        assertThat(format).hasContent("4");
    }

    @Test
    void aDamagedRecordIsNamedAndLeftAlone() throws Exception {
        node.start().stop();
        Path keys = node.path("data/agent/node/keys");
        String cut = Files.readString(keys).substring(0, 60);
        Files.writeString(keys, cut);

        assertRefused().hasMessageContaining(keys + " is damaged");
        assertThat(keys).hasContent(cut);
    }

    @Test
    void noUsableLocalFolderIsRefused() throws Exception {
        Files.createFile(node.path("local"));

        assertRefused().hasMessageContaining("No folder of yarn.nodemanager.local-dirs is usable");
    }
}
