package dev.heddle.sim.elastic;

import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.heddle.autoscale.group.Bounds;
import dev.heddle.autoscale.group.DemandPolicy;
import dev.heddle.cluster.Command;
import dev.heddle.scheduler.resource.Resources;
import dev.heddle.sim.replay.Setup;
import dev.heddle.sim.trace.Model;
import dev.heddle.sim.trace.Trace;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ContestTest {
    private static final Resources NODE = Resources.ofMibAndCores(4096, 4);
    private static final Duration START_UP = ofSeconds(120);
    private static final String HEADER =
            "job,queue,submit_seconds,containers,memory_mb,cores,run_seconds,stage,master_mb\n";

    /** The maps' output is needed for an hour. */
    private static final String LONG_REDUCE = """
            a,,0,16,1024,1,60,0,0
            a,,0,1,1024,1,3600,1,0
            """;

    @TempDir
    Path folder;

    private Trace trace(String rows) throws IOException {
        return Trace.read(Files.writeString(folder.resolve("trace.csv"), HEADER + rows), null, Model.DEFAULT);
    }

    private Contest contest(int nodes, Bounds bounds, String rows) throws IOException {
        return new Contest(
                new Cloud(Setup.withOneQueue(nodes, NODE), bounds, START_UP),
                trace(rows),
                DemandPolicy.Timing.defaults(START_UP),
                new Contest.Tracking(40, ofMinutes(1), 3, 15, 90));
    }

    @Test
    void aNodeIsPaidForFromTheRequestAndAnIdleGroupGoesToZero() throws IOException {
        Bill bill = contest(0, new Bounds(0, 10), """
                a,,0,1,1024,1,240,0,0
                b,,36000,1,1024,1,240,0,0
                """).heddle();
        assertThat(bill.machinesStarted()).isEqualTo(2);
        assertThat(bill.waitP95Seconds()).isBetween(120.0, 126.0);
        assertThat(bill.nodeHours()).isBetween(2 * 360 / 3600.0, 2 * 460 / 3600.0);
    }

    @Test
    void nodesWithOutputStayUntilTheJobEnds() throws IOException {
        Bill bill = contest(4, new Bounds(1, 4), LONG_REDUCE).heddle();
        assertThat(bill.killedContainers()).isZero();
        assertThat(bill.nodeHours()).isCloseTo(4 * 3660 / 3600.0, within(0.01));
    }

    @Test
    void tasksWhoseOutputIsLostRunAgainAndCountAsKilled() throws IOException {
        Cloud cloud = new Cloud(Setup.withOneQueue(4, NODE), new Bounds(4, 4), START_UP);
        ElasticRun run = new ElasticRun(cloud, trace(LONG_REDUCE), new Steering.Fixed());
        run.cluster()
                .after(
                        600_000,
                        () -> run.cluster().survey().nodes().stream()
                                .filter(node -> node.used().isNone())
                                .forEach(node -> run.cluster().apply(new Command.Decommission(node.node()))));
        Bill bill = run.play(Double.POSITIVE_INFINITY, ended -> {}).orElseThrow();
        assertThat(bill.killedContainers()).isEqualTo(12);
        assertThat(bill.nodeHours()).isCloseTo((3 * 600 + 3660) / 3600.0, within(0.01));
    }

    @Test
    void targetTrackingGrowsAtTheThirdSampleToItsGoal() throws IOException {
        Bill bill = contest(1, new Bounds(1, 10), "a,,0,4,1024,1,600,0,0\n").targetTracking(40);
        assertThat(bill.peakNodes()).isEqualTo(3);
        assertThat(bill.nodeHours() * 3600).isBetween(600 + 2 * 420.0, 601 + 2 * 481.0);
    }

    @Test
    void targetTrackingSeesANewNodeAtWorkAndGoesOnGrowing() throws IOException {
        Bill bill = contest(1, new Bounds(1, 100), "a,,0,100,1024,1,200,0,0\n").targetTracking(40);

        // It goes to 3 nodes at 180 s, to 8 as those arrive, and to 20 as those do. The last four tasks start at 600 s.
        assertThat(bill.peakNodes()).isGreaterThanOrEqualTo(20);
        assertThat(bill.meanJobSeconds()).isCloseTo(800, within(2.0));
    }

    @Test
    void aSizeIsFoundInFewTriesWhereTheDelayFallsAsAPowerOfIt() {
        for (int answer : List.of(2, 17, 85, 640, 1000)) {
            List<Integer> tried = new ArrayList<>();
            SizeSearch search = new SizeSearch(
                    size -> {
                        tried.add(size);
                        return Optional.of(new Bill(
                                0, 0, 30 + 10 * Math.pow((answer - 0.5) / size, 4), 0, size, 0, 0, List.of()));
                    },
                    30,
                    40);

            assertThat(search.smallest(2, 1000, 100).orElseThrow().peakNodes()).isEqualTo(answer);
            assertThat(tried).hasSizeLessThanOrEqualTo(answer == 2 ? 9 : 6);
        }
    }

    @Test
    void theFixedSizeIsTheSmallestThatIsQuickEnough() throws IOException {
        Contest contest = contest(1, new Bounds(1, 1000), "a,,0,40,1024,1,100,0,0\n");
        assertThat(contest.fixed(110).peakNodes()).isEqualTo(10);
        assertThat(contest.fixed(210).peakNodes()).isEqualTo(5);
        assertThat(contest.fixed(1).peakNodes()).isEqualTo(1000);
    }

    @Test
    void onBurstsHeddleCostsFarLessThanTargetTrackingAndAlwaysTheSame() throws IOException {
        String rows = IntStream.range(0, 12)
                .mapToObj(job -> "j%d,,%d,40,1024,1,200,0,0\n".formatted(job, job * 3600))
                .collect(joining());
        Standings standings = contest(1, new Bounds(1, 100), rows).run(List.of(60), 1.15, text -> {});
        assertThat(standings.policies()).containsOnlyKeys("heddle", "target-tracking", "fixed");
        assertThat(standings.policies().get("heddle").nodeHours())
                .isBetween(
                        standings.floorNodeHours(),
                        standings.policies().get("target-tracking").nodeHours() / 1.5);
        assertThat(contest(1, new Bounds(1, 100), rows).run(List.of(60), 1.15, text -> {}))
                .isEqualTo(standings);
        assertThat(standings.page("<day>"))
                .contains("&lt;day&gt;", "Node-hours at each target")
                .doesNotContain("NaN");
    }
}
