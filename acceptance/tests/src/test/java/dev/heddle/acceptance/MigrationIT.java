package dev.heddle.acceptance;

import static dev.heddle.acceptance.TestCluster.Maker.HEDDLE;
import static dev.heddle.acceptance.TestCluster.Maker.STOCK;
import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.acceptance.TestCluster.Maker;
import dev.heddle.api.Json;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.apache.hadoop.conf.Configuration;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

/**
 * Follows docs/migration.md on three stock nodes: the agents one at a time, the manager, and then back. The way back also takes
 * the nodes first, so that it passes through every mix that the other order has. Last comes that order's first step.
 */
@Tag("slow")
class MigrationIT {
    /** Host files name whole hosts, so each node has a loopback address of its own. */
    private static final List<String> HOSTS = List.of("127.0.0.2", "127.0.0.3", "127.0.0.4");

    private static final String QUEUES = "yarn.scheduler.capacity.root.";

    @TempDir(cleanup = CleanupMode.ON_SUCCESS)
    Path folder;

    private TestCluster cluster;
    private Program manager;
    private final Map<String, Path> nodes = new HashMap<>();
    private final Map<String, Program> agents = new HashMap<>();

    @Test
    void aStockClusterMovesToHeddleAndBackWithAJobAtEveryStep() throws Exception {
        try (TestCluster site = new TestCluster(folder, site())) {
            cluster = site;
            startStock();
            countWords();

            assertThat(cluster.heddle("check", cluster.conf()).succeeds().out())
                    .contains(
                            "yarn.resourcemanager.store.class is not honoured",
                            "differs from stock: yarn.resourcemanager.recovery.enabled",
                            "differs from stock: yarn.node-labels.enabled");
            swapNodes(HEDDLE);
            runACommand();
            assertThat(cluster.heddle("shell", "container_1_0001_01_000001").refuses(1))
                    .contains("a stock ResourceManager");
            assertThat(Json.MAPPER.readTree(swapManager(HEDDLE))).isEqualTo(Json.MAPPER.readTree("""
                    {"version": 1,
                     "labels": [{"name": "pool", "exclusive": true}, {"name": "spare", "exclusive": false}],
                     "nodes": [{"node": "127.0.0.2", "label": "pool"}, {"node": "127.0.0.3", "label": "pool"},
                               {"node": "127.0.0.4", "label": "pool"}, {"node": "127.0.0.4:1", "label": "spare"}],
                     "attributes": [{"host": "127.0.0.2", "name": "disk", "value": "ssd"}]}"""));

            cluster.yarn("rmadmin", "-addToClusterNodeLabels", "later").succeeds();
            swapNodes(STOCK);
            runACommand();
            assertThat(swapManager(STOCK)).contains("\"later\"");

            swapManager(HEDDLE);
            // The cluster would stop the newer manager first, and NodeManagers then ignore SIGTERM.
            agents.values().forEach(Program::kill);
        }
    }

    /** No job can run without the label {@code pool}, which every node has. */
    private Map<String, String> site() throws IOException {
        Map<String, String> keys = new HashMap<>(TestCluster.IMPATIENT_CLIENTS);
        keys.putAll(Map.of(
                "yarn.resourcemanager.recovery.enabled", "true",
                "yarn.resourcemanager.store.class",
                        "org.apache.hadoop.yarn.server.resourcemanager.recovery.FileSystemRMStateStore",
                "yarn.resourcemanager.fs.state-store.uri", "file://" + folder + "/stock-state",
                "yarn.resourcemanager.work-preserving-recovery.scheduling-wait-ms", "1000",
                "yarn.resourcemanager.nodes.exclude-path",
                        Files.createFile(folder.resolve("exclude")).toString(),
                "yarn.resourcemanager.nodemanagers.heartbeat-interval-ms", "200",
                "yarn.node-labels.enabled", "true",
                "yarn.node-labels.fs-store.root-dir", "file://" + folder + "/stock-labels",
                "yarn.node-attribute.fs-store.root-dir", "file://" + folder + "/stock-attributes"));
        keys.putAll(Map.of(
                QUEUES + "accessible-node-labels.pool.capacity", "100",
                QUEUES + "default.accessible-node-labels", "pool",
                QUEUES + "default.accessible-node-labels.pool.capacity", "100",
                QUEUES + "default.default-node-label-expression", "pool"));
        return keys;
    }

    private void startStock() throws Exception {
        manager = cluster.startManager(STOCK);
        cluster.yarn("rmadmin", "-addToClusterNodeLabels", "pool,spare(exclusive=false)")
                .succeeds();
        cluster.yarn("rmadmin", "-replaceLabelsOnNode", String.join("=pool ", HOSTS) + "=pool")
                .succeeds();
        cluster.yarn("rmadmin", "-replaceLabelsOnNode", "127.0.0.4:1=spare").succeeds();
        cluster.client(
                        "attributes",
                        Map.of(),
                        List.of(Checkout.HADOOP_JARS),
                        "org.apache.hadoop.yarn.client.cli.NodeAttributesCLI",
                        "-add",
                        "127.0.0.2:disk=ssd")
                .succeeds();
        for (String host : HOSTS) {
            nodes.put(
                    host,
                    cluster.nextNode(Map.of(
                            "yarn.nodemanager.hostname", host,
                            "yarn.nodemanager.address", host + ":" + TestCluster.freePort(),
                            "yarn.nodemanager.webapp.address", host + ":" + TestCluster.freePort())));
            agents.put(host, cluster.startAgent(STOCK, nodes.get(host)));
        }
    }

    private void swapNodes(Maker next) throws Exception {
        for (String host : HOSTS) {
            Files.writeString(folder.resolve("exclude"), host + "\n");
            cluster.yarn("rmadmin", "-refreshNodes", "-g", "3600", "-server").succeeds();
            // After any other status, systemd would start it again.
            agents.get(host).succeeds();
            FileUtils.cleanDirectory(nodes.get(host).resolve("local").toFile());
            Files.writeString(folder.resolve("exclude"), "");
            cluster.yarn("rmadmin", "-refreshNodes").succeeds();
            agents.put(host, cluster.startAgent(next, nodes.get(host)));
            countWords();
        }
    }

    /** Returns the labels that went from the one to the other. */
    private String swapManager(Maker next) throws Exception {
        setQueues("STOPPED");
        TestCluster.eventually()
                .untilAsserted(() -> assertThat(
                                cluster.yarn("application", "-list").succeeds().out())
                        .doesNotContain("application_"));
        String labels = cluster.heddle("labels", "export").succeeds().out();
        manager.terminate();

        manager = cluster.startManager(next);
        cluster.heddle("labels", "import", Files.writeString(folder.resolve("labels.json"), labels))
                .succeeds();
        assertThat(cluster.heddle("labels", "export").succeeds().out()).isEqualTo(labels);
        assertThat(cluster.heddle("run", "--", "true").refuses(1)).containsIgnoringCase("stopped");
        TestCluster.eventually()
                .untilAsserted(() -> assertThat(
                                cluster.yarn("node", "-list").succeeds().out())
                        .contains("Total Nodes:3"));
        setQueues("RUNNING");
        countWords();
        return labels;
    }

    private void setQueues(String state) throws Exception {
        Path file = cluster.conf().resolve("capacity-scheduler.xml");
        Configuration queues = new Configuration(false);
        queues.addResource(file.toUri().toURL());
        queues.set(QUEUES + "default.state", state);
        try (Writer writer = Files.newBufferedWriter(file)) {
            queues.writeXml(writer);
        }
        cluster.yarn("rmadmin", "-refreshQueues").succeeds();
    }

    /** Each map takes most of a node, so every node runs one, serves its shuffle and uploads its logs. */
    private void countWords() throws Exception {
        WordCountJob job = new WordCountJob(cluster, HOSTS.size());
        Program client = job.startMapReduce(
                        "mapreduce.map.memory.mb=5120",
                        "mapreduce.job.reduces=1",
                        "mapreduce.job.reduce.slowstart.completedmaps=1",
                        "mapreduce.client.progressmonitor.pollinterval=200")
                .succeeds();
        job.assertCountsAreRight();
        String id = WordCountJob.applicationOf(client);
        TestCluster.eventually().ignoreExceptions().untilAsserted(() -> {
            try (Stream<Path> files = Files.walk(folder.resolve("aggregated"))) {
                assertThat(files.filter(file -> file.getParent().endsWith(id))
                                .map(file -> file.getFileName().toString().replaceFirst("_\\d+$", "")))
                        .containsAll(HOSTS);
            }
        });
    }

    private void runACommand() throws Exception {
        assertThat(cluster.heddle("run", "-n", "2", "--", "printf", "%s|%s\\n", "\"$HOME\"", "<LOG_DIR>")
                        .succeeds()
                        .out())
                .isEqualTo("\"$HOME\"|<LOG_DIR>\n".repeat(2));
    }
}
