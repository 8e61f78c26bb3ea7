package dev.heddle.cluster;

import static dev.heddle.cluster.scenario.Scenario.scenario;
import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.cluster.scenario.App;
import dev.heddle.cluster.scenario.Scenario;
import dev.heddle.scheduler.ask.AskKey;
import dev.heddle.scheduler.ask.AskRow;
import dev.heddle.scheduler.resource.Resources;
import org.junit.jupiter.api.Test;

class GpuPackingTest {
    private static AskRow ask(int id, long cores, long gpu) {
        return AskRow.anywhere(new AskKey(1, id), Resources.of(1024, cores * 1000, gpu), 1);
    }

    @Test
    void aContainerWithNoGpuLeavesTheCoresThatFreeGpusNeed() {
        Scenario cluster = scenario().withGpus().node("/rack1", Resources.of(65_536, 16_000, 2000));
        App app = cluster.submit("default", ask(1, 8, 1000));
        cluster.node("/rack1", Resources.of(65_536, 64_000, 2000));

        // The first node is the fuller, but this would leave its other GPU with too few cores.
        app.ask(ask(2, 4, 0));

        assertThat(app.hosts()).containsExactly("node1", "node2");
    }
}
