package dev.heddle.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

/** The controller and the shipped agent's package, under Kerberos and TLS. */
@Tag("slow")
class KerberisedFleetIT {
    @Test
    void onlyAnAdministratorsControllerDrainsAnAgent(@TempDir(cleanup = CleanupMode.ON_SUCCESS) Path folder)
            throws Exception {
        Map<String, String> keys = new HashMap<>(Certificate.make(folder, "-1M").keys(Certificate.PASSWORD));
        keys.put("yarn.resourcemanager.webapp.https.address", "localhost:" + TestCluster.freePort());
        try (TestCluster cluster = TestCluster.kerberised(folder, keys);
                TestFleet fleet = new TestFleet(folder)) {
            cluster.startManager(TestCluster.Maker.HEDDLE);
            keys.putAll(cluster.kdc().keys());
            keys.put(
                    "yarn.resourcemanager.resource-tracker.address",
                    cluster.key("yarn.resourcemanager.resource-tracker.address"));
            keys.put("yarn.resourcemanager.address", cluster.key("yarn.resourcemanager.address"));
            keys.put("yarn.resourcemanager.hostname", "localhost");
            keys.put("yarn.nodemanager.disk-health-checker.enable", "false");
            fleet.setValues(
                    "agent",
                    keys.entrySet().stream()
                                    .map(key -> "%s-site.%s: '%s'\n"
                                            .formatted(
                                                    key.getKey().startsWith("yarn.") ? "yarn" : "core",
                                                    key.getKey(),
                                                    key.getValue()))
                                    .collect(Collectors.joining())
                            + """
                    fleet.scale: {min: 0, max: 1, interval: 300ms, linger: 1s}
                    mapred-site.mapreduce.shuffle.port: 0
                    """);
            fleet.setEnvironment(cluster.kdc().environment("admin"));
            fleet.pack(Checkout.INSTALLATION.resolve("packages/agent"), "1");
            fleet.start("deploy", "agent", "--version", "1").succeeds();
            fleet.start("scale", "agent", "--size", 1).succeeds();

            fleet.setEnvironment(cluster.kdc().environment("bob"));
            try (Program controller = fleet.start("controller", "agent")) {
                controller.awaitOutput("bob. is not an administrator");
            }
            assertThat(fleet.start("scale", "agent", "--size", 0).refuses(1))
                    .contains("is not an administrator", "The drain stays ordered");
            assertThat(fleet.status("agent").hosts()).hasSize(1);

            fleet.setEnvironment(cluster.kdc().environment("admin"));
            fleet.start("controller", "agent");
            assertThat(TestCluster.eventually()
                            .until(
                                    () -> fleet.status("agent"),
                                    status -> status.hosts().isEmpty())
                            .history())
                    .anyMatch(event -> event.text().startsWith("Decided: drain"))
                    .anyMatch(event -> event.text().endsWith("it has drained"));
        }
    }
}
