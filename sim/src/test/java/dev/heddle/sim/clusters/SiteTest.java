package dev.heddle.sim.clusters;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.heddle.scheduler.resource.Resources;
import dev.heddle.sim.replay.Setup;
import dev.heddle.sim.trace.Model;
import dev.heddle.sim.trace.Trace;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SiteTest {
    private static final Resources NODE = Resources.ofMibAndCores(16 << 10, 16);

    @TempDir
    Path folder;

    /** Jobs of a master and this many tasks of a minute, one every {@code gap} seconds. */
    private Trace trace(int jobs, int gap, int tasks) throws IOException {
        String rows = IntStream.range(0, jobs)
                .mapToObj(job -> "j%d,%d,%d,1024,1,60,1024\n".formatted(job, job * gap, tasks))
                .collect(joining());
        return Trace.read(
                Files.writeString(
                        folder.resolve("trace.csv"),
                        "job,submit_seconds,containers,memory_mb,cores,run_seconds,master_mb\n" + rows),
                null,
                Model.DEFAULT);
    }

    @Test
    void oneLargeJobSpreadsOverAllTheClustersOnlyByBorrowing() throws IOException {
        Site site = new Site(Setup.withOneQueue(1, NODE), 4, 1);
        Trace trace = trace(1, 0, 60);

        assertThat(meanSeconds(site, trace, Sharing.FIXED)).isBetween(240.0, 245.0);
        assertThat(meanSeconds(site, trace, Sharing.ROUTING)).isBetween(240.0, 245.0);
        assertThat(meanSeconds(site, trace, Sharing.POOLED)).isEqualTo(60);
        Shared.Result borrowing = site.play(trace, Sharing.BORROWING, ended -> {});
        assertThat(borrowing.jobSeconds().mean()).isBetween(60.0, 65.0);
        assertThat(borrowing.borrowedContainers()).isEqualTo(45);
    }

    @Test
    void routingAndBorrowingEachHalveTheMeanJobTimeOfFixedHomes() throws IOException {
        Trace trace = trace(600, 5, 20);
        int nodes = Site.nodesFor(trace, NODE, 10, 80);
        Site site = new Site(Setup.withOneQueue(nodes, NODE), 10, 1);

        assertThat(nodes).isEqualTo(2);
        double fixed = meanSeconds(site, trace, Sharing.FIXED);
        double pooled = meanSeconds(site, trace, Sharing.POOLED);
        assertThat(meanSeconds(site, trace, Sharing.ROUTING)).isBetween(pooled, fixed / 2);
        assertThat(meanSeconds(site, trace, Sharing.BORROWING)).isBetween(pooled, fixed / 2);
    }

    @Test
    void jobsThatAllComeAtOnceGiveNoSize() throws IOException {
        Trace trace = trace(2, 0, 1);
        assertThatThrownBy(() -> Site.nodesFor(trace, NODE, 10, 80)).hasMessageContaining("Give --nodes");
    }

    private static double meanSeconds(Site site, Trace trace, Sharing sharing) {
        return site.play(trace, sharing, ended -> {}).jobSeconds().mean();
    }
}
