package dev.heddle.acceptance;

import static dev.heddle.acceptance.TestCluster.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.acceptance.TestCluster.Node;
import dev.heddle.api.NodeView;
import dev.heddle.api.Page;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

/**
 * Mixed real jobs on a standby pair and three agents, while daemons are killed at random. It takes half an hour, so no build runs it unless
 * asked to by name. It needs root, and cgroups of version 1.
 */
class ChaosSoak {
    private static final Duration LENGTH = Duration.ofMinutes(Long.getLong("soak.minutes", 30));
    private static final long SEED = Long.getLong("soak.seed", 1);
    private static final int SUBMITTERS = 2;
    private static final List<String> KINDS = List.of("mapreduce", "spark", "flink", "command");

    /** What a daemon holds. */
    private record Footprint(long liveHeapKib, long threads, long openFiles) {}

    @TempDir(cleanup = CleanupMode.ON_SUCCESS)
    Path folder;

    private final String top = "heddle-test-" + UUID.randomUUID();
    private final Map<String, Integer> done = new ConcurrentSkipListMap<>();
    private final Map<String, Integer> kills = new TreeMap<>();
    private final Map<String, Program> victims = new TreeMap<>();
    private final List<Node> nodes = new ArrayList<>();
    private TestCluster cluster;

    @Test
    void everyOutputIsRightAndNothingLeaks() throws Exception {
        System.out.println("The seed is " + SEED);
        int port = TestCluster.freePort();
        Map<String, String> keys = TestCluster.pair("127.0.0.1:" + port);
        keys.putAll(TestCluster.IMPATIENT_CLIENTS);
        keys.put("ipc.client.rpc-timeout.ms", "60000");
        keys.put("yarn.nodemanager.resource.memory-mb", "4096");
        keys.put("yarn.nodemanager.resource.cpu.enabled", "true");
        keys.put("yarn.nodemanager.resource.memory.enabled", "true");
        cluster = new TestCluster(folder, keys);
        try (Program zooKeeper = ZooKeeper.start(folder, port);
                TestCluster closed = cluster) {
            victims.put("rm1", cluster.startManager("rm1"));
            victims.put("rm2", cluster.startManager("rm2"));
            for (int node = 0; node < 3; node++) {
                nodes.add(cluster.startNode(Map.of(
                        "yarn.nodemanager.linux-container-executor.cgroups.hierarchy", "./" + top + "-" + node)));
            }
            victims.put("agent 1", nodes.get(1).agent());
            victims.put("agent 2", nodes.get(2).agent());

            // A kill would hide a leak, so one agent is spared, and measured once it is warm and at the end.
            Program spared = nodes.get(0).agent();
            Random random = new Random(SEED);
            work(LENGTH.dividedBy(3), random);
            assertAtRest();
            Footprint warm = footprint(spared);
            work(LENGTH.multipliedBy(2).dividedBy(3), random);
            assertAtRest();
            Footprint last = footprint(spared);

            System.out.printf(
                    "Jobs: %s%nKills: %s%nThe spared agent: %s, and then %s%nThe managers: %s and %s%n",
                    done, kills, warm, last, footprint(victims.get("rm1")), footprint(victims.get("rm2")));
            assertThat(last.liveHeapKib()).isLessThan(warm.liveHeapKib() + 4096);
            assertThat(last.threads()).isLessThan(warm.threads() + 10);
            assertThat(last.openFiles()).isLessThan(warm.openFiles() + 10);
        } finally {
            Program.killIn(work -> work.startsWith(folder));
            eventually().ignoreExceptions().untilAsserted(this::removeCgroups);
        }
    }

    private void work(Duration time, Random random) throws Exception {
        Instant end = Instant.now().plus(time);
        ExecutorService submitters = Executors.newFixedThreadPool(SUBMITTERS);
        List<Future<?>> streams = new ArrayList<>();
        for (int i = 0; i < SUBMITTERS; i++) {
            Random own = new Random(random.nextLong());
            streams.add(submitters.submit(() -> {
                while (Instant.now().isBefore(end)) {
                    String kind = KINDS.get(own.nextInt(KINDS.size()));
                    run(kind, own.nextInt(1, 4));
                    done.merge(kind, 1, Integer::sum);
                }
                return null;
            }));
        }
        submitters.shutdown();
        while (!submitters.awaitTermination(random.nextInt(10, 40), TimeUnit.SECONDS)
                && streams.stream().noneMatch(Future::isDone)) {
            String name = List.copyOf(victims.keySet()).get(random.nextInt(victims.size()));
            System.out.println(Instant.now() + " kill -9 " + name);
            victims.get(name).kill();
            Thread.sleep(random.nextInt(5_000));
            victims.put(name, cluster.restart(victims.get(name)));
            kills.merge(name, 1, Integer::sum);
        }
        for (Future<?> stream : streams) {
            stream.get();
        }
    }

    private void run(String kind, int size) throws Exception {
        if (kind.equals("command")) {
            Program client = cluster.heddle(
                            "run", "-n", size, "--", "sh", "-c", "(setsid sleep 600 &); sleep 5; echo did it")
                    .succeeds();
            assertThat(client.out().lines().filter(line -> line.endsWith("did it")))
                    .as(client::toString)
                    .hasSize(size);
            return;
        }
        WordCountJob job = new WordCountJob(cluster, size);
        Program client = switch (kind) {
            case "mapreduce" -> job.startMapReduce("yarn.app.mapreduce.am.resource.mb=1024");
            case "spark" -> job.startSpark("spark.driver.memory=600m", "spark.executor.memory=600m");
            default -> job.startFlink();
        };
        String id = WordCountJob.applicationOf(client.succeeds());
        eventually()
                .ignoreExceptions()
                .until(() -> cluster.application(id).state().hasEnded());
        eventually().ignoreExceptions().untilAsserted(() -> cluster.assertSucceeds(id));
        job.assertCountsAreRight();
    }

    private void assertAtRest() throws IOException {
        eventually().ignoreExceptions().untilAsserted(() -> {
            assertThat(Page.<NodeView>collect(cluster.operations()::nodes))
                    .extracting(NodeView::containers)
                    .containsExactly(0, 0, 0);
            for (Node node : nodes) {
                assertThat(Program.survivorsIn(node.folder())).isEmpty();
                assertThat(leftOfJobs(node.folder().resolve("local"))).isEmpty();
                assertThat(leftOfJobs(node.folder().resolve("logs"))).isEmpty();
                for (String records : List.of("applications", "processes", "holdings", "logs")) {
                    assertThat(leftOfJobs(node.folder().resolve("data/agent").resolve(records)))
                            .isEmpty();
                }
            }
            for (Path cgroup : cgroups()) {
                assertThat(leftOfJobs(cgroup)).isEmpty();
            }
        });
        assertThat(cgroups()).as("the containers had cgroups").isNotEmpty();
    }

    private static List<Path> leftOfJobs(Path root) throws IOException {
        try (Stream<Path> all = Files.walk(root)) {
            return all.filter(path -> path.getFileName().toString().matches(".*(application|container)_.*"))
                    .toList();
        }
    }

    /** The agents' own, which are beneath this process's. */
    private List<Path> cgroups() throws IOException {
        return Files.readAllLines(Path.of("/proc/self/cgroup")).stream()
                .map(line -> line.split(":", 3))
                .flatMap(fields -> Stream.of(0, 1, 2)
                        .map(node -> Path.of("/sys/fs/cgroup", fields[1], fields[2], top + "-" + node)))
                .filter(Files::exists)
                .toList();
    }

    private void removeCgroups() throws IOException {
        for (Path cgroup : cgroups()) {
            for (Path left : leftOfJobs(cgroup)) {
                Files.delete(left);
            }
            Files.deleteIfExists(cgroup);
        }
    }

    private Footprint footprint(Program daemon) throws Exception {
        String heap = Program.start(
                        folder,
                        "jcmd",
                        Map.of(),
                        List.of(
                                Path.of(System.getProperty("java.home"), "bin/jcmd"),
                                daemon.pid(),
                                "GC.class_histogram"))
                .succeeds()
                .awaitOutput("(?m)^Total\\s+\\d+\\s+(\\d+)");
        Path process = Path.of("/proc", String.valueOf(daemon.pid()));
        return new Footprint(
                Long.parseLong(heap) >> 10,
                process.resolve("task").toFile().list().length,
                process.resolve("fd").toFile().list().length);
    }
}
