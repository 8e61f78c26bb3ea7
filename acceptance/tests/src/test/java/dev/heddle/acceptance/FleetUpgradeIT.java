package dev.heddle.acceptance;

import static dev.heddle.acceptance.PuppetJob.FIRST_MAP;
import static dev.heddle.acceptance.PuppetJob.REDUCER;
import static dev.heddle.acceptance.PuppetJob.SECOND_MAP;
import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.api.FleetView;
import dev.heddle.api.NodeView;
import dev.heddle.api.Page;
import java.io.IOException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

/** A cluster made of the shipped packages alone. */
@Tag("slow")
class FleetUpgradeIT {
    private static final Path PACKAGES = Checkout.INSTALLATION.resolve("packages");

    @TempDir(cleanup = CleanupMode.ON_SUCCESS)
    Path folder;

    TestCluster cluster;
    TestFleet fleet;

    @AfterEach
    void stop() {
        cluster.close();
        fleet.close();
    }

    @Test
    void aRunningJobLosesNothingToUpgradesABadPackageOrADrain() throws Exception {
        cluster = new TestCluster(folder, TestCluster.IMPATIENT_CLIENTS);
        fleet = new TestFleet(folder);
        writeSharedValues();
        fleet.setValues(
                "manager",
                "yarn-site.heddle: {data.dir: %s, fleet.config: %s}"
                        .formatted(cluster.key("heddle.data.dir"), fleet.config()));
        fleet.setValues("agent", "");
        for (Map.Entry<String, Integer> size : List.of(Map.entry("manager", 1), Map.entry("agent", 2))) {
            fleet.pack(PACKAGES.resolve(size.getKey()), "1");
            fleet.start("deploy", size.getKey(), "--version", "1").succeeds();
            fleet.start("scale", size.getKey(), "--size", size.getValue()).succeeds();
        }
        PuppetJob job = new PuppetJob(cluster, 2).hold(SECOND_MAP).start();
        fleet.pack(PACKAGES.resolve("manager"), "2", "--with-heddle");
        fleet.setValues("agent", "yarn-site.yarn.nodemanager.resource.memory-mb: 9216");
        fleet.pack(PACKAGES.resolve("agent"), "2");
        fleet.setValues("agent", "yarn-site.yarn.nodemanager.resource.memory-mb: plenty");
        fleet.pack(PACKAGES.resolve("agent"), "3");
        job.awaitEnd(FIRST_MAP);
        job.awaitStart(SECOND_MAP);

        fleet.start("deploy", "manager", "--version", "2").succeeds();
        fleet.start("deploy", "agent", "--version", "2").succeeds();
        assertThat(fleet.start("deploy", "agent", "--version", "3").refuses(1)).contains("memory-mb=\"plenty\"");
        assertThat(fleet.status("agent").hosts())
                .extracting(FleetView.Host::version)
                .containsExactly("2", "2");
        assertThat(Page.collect(cluster.operations()::nodes))
                .extracting(node -> node.capacity().memoryMb())
                .containsExactly(9216L, 9216L);

        assertThat(fleetPage(Map.of()).statusCode()).isEqualTo(401);
        String operator = "Bearer "
                + Files.readString(Path.of(cluster.key("heddle.data.dir"), "manager", "operator.token"))
                        .strip();
        assertThat(fleetPage(Map.of("Authorization", operator)).body())
                .contains(TestFleet.target("manager"), "Healthy", "Hosts of agent-one-test-home", "Rolled back to 2");

        job.hold(REDUCER).release(SECOND_MAP);
        String busyNode = job.awaitStart(REDUCER).node();
        Program shrinking = fleet.start("scale", "agent", "--size", 0);
        TestCluster.eventually().until(() -> cluster.operations().node(busyNode).state() == NodeView.State.DRAINING);
        job.release(REDUCER);

        job.assertSucceeds();
        job.assertRanOnce(FIRST_MAP, SECOND_MAP, REDUCER);
        assertThat(cluster.attempts(job.id())).hasSize(1);
        assertThat(shrinking.succeeds().out()).contains("it has drained").doesNotContain("deadline");
    }

    private HttpResponse<String> fleetPage(Map<String, String> headers) throws IOException, InterruptedException {
        HttpRequest.Builder request =
                HttpRequest.newBuilder(cluster.console().resolve("/fleet/targets?target=" + TestFleet.target("agent")));
        headers.forEach(request::header);
        return HttpClient.newHttpClient().send(request.build(), HttpResponse.BodyHandlers.ofString());
    }

    private void writeSharedValues() throws IOException {
        StringBuilder yaml = new StringBuilder("""
                mapred-site.mapreduce.shuffle.port: 0
                capacity-scheduler.yarn.scheduler.capacity.maximum-am-resource-percent: 0.5
                yarn-site:
                  yarn.resourcemanager.nodemanagers.heartbeat-interval-ms: 200
                  yarn.nodemanager.disk-health-checker.enable: false
                """);
        for (String key : List.of(
                "hostname",
                "address",
                "scheduler.address",
                "resource-tracker.address",
                "admin.address",
                "webapp.address")) {
            yaml.append("  yarn.resourcemanager.%s: %s\n".formatted(key, cluster.key("yarn.resourcemanager." + key)));
        }
        fleet.write("fleet/home/values.yaml", yaml.toString());
    }
}
