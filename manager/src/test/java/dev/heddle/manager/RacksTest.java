package dev.heddle.manager;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.heddle.yarn.config.ConfigException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import org.apache.hadoop.yarn.api.protocolrecords.GetClusterNodesRequest;
import org.apache.hadoop.yarn.api.records.NodeReport;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RacksTest {
    private static final String MAPPING = "net.topology.node.switch.mapping.impl=";

    @TempDir
    Path folder;

    @Test
    void aScriptGivesEachNodeItsRackAndOneWithNoSlashIsTheDefault() throws Exception {
        Path script = Files.writeString(
                folder.resolve("racks"), "#!/bin/sh\ncase $1 in 127.0.0.2) echo /east ;; *) echo west ;; esac\n");
        Files.setPosixFilePermissions(script, PosixFilePermissions.fromString("rwx------"));

        assertRacks("net.topology.script.file.name=" + script);
    }

    @Test
    void aTableGivesEachNodeItsRackAndOneThatItLacksTheDefault() throws Exception {
        Path table = Files.writeString(folder.resolve("racks"), "127.0.0.2 /east\n");

        assertRacks(MAPPING + "org.apache.hadoop.net.TableMapping", "net.topology.table.file.name=" + table);
    }

    @Test
    void anUnknownMappingStopsTheStart() throws Exception {
        try (Site site = new Site(folder)) {
            site.set(MAPPING + "org.example.Racks");
            assertThatThrownBy(site::start)
                    .isInstanceOf(ConfigException.class)
                    .hasMessageContaining("no such rack mapping");
        }
    }

    private void assertRacks(String... settings) throws Exception {
        try (Site site = new Site(folder)) {
            site.set(settings);
            site.start();
            new FakeNode("127.0.0.2").register(site);
            new FakeNode("127.0.0.3").register(site);

            Site.eventually()
                    .untilAsserted(() -> assertThat(site.client()
                                    .getClusterNodes(GetClusterNodesRequest.newInstance())
                                    .getNodeReports())
                            .extracting((NodeReport node) -> node.getNodeId().getHost() + node.getRackName())
                            .containsExactlyInAnyOrder("127.0.0.2/east", "127.0.0.3/default-rack"));
        }
    }
}
