package dev.heddle.agent.memory;

import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.agent.memory.MemoryPolicy.Sample;
import dev.heddle.agent.process.ContainerProcess.Usage;
import dev.heddle.agent.process.Machine;
import java.util.List;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.junit.jupiter.api.Test;

class MemoryPolicyTest {
    private static final long MIB = 1 << 20;
    private static final Machine ROOMY = new Machine(16_384 * MIB, 8192 * MIB, 0);

    private final Sample mapsMuch = sample(1, 50, 50, 4096);
    private final Sample slightlyOver = sample(2, 280, 280, 300);
    private final Sample farOver = sample(3, 400, 400, 400);
    private final List<Sample> all = List.of(mapsMuch, slightlyOver, farOver);

    /** A container of 256 MB. */
    private static Sample sample(int number, long residentMb, long settledMb, long virtualMb) {
        return new Sample(
                ContainerId.fromString("container_1_0001_01_00000" + number),
                256 * MIB,
                residentMb * MIB,
                new Usage(residentMb * MIB, settledMb * MIB, virtualMb * MIB, 0, "java (pid 9)"));
    }

    @Test
    void byDefaultNobodyDiesWhileTheNodeHasRoom() {
        assertThat(MemoryPolicy.WHEN_SHORT.victims(all, 1024 * MIB, ROOMY)).isEmpty();
    }

    @Test
    void whenTheNodeRunsShortTheFurthestOverDiesAndNoMoreThanIsNeeded() {
        assertThat(MemoryPolicy.WHEN_SHORT.victims(all, 700 * MIB, ROOMY)).containsExactly(farOver);
        assertThat(MemoryPolicy.WHEN_SHORT.victims(all, 10 * MIB, ROOMY)).containsExactly(farOver, slightlyOver);
    }

    @Test
    void aMachineThatRunsShortCountsToo() {
        assertThat(MemoryPolicy.WHEN_SHORT.victims(all, 8192 * MIB, new Machine(16_384 * MIB, 600 * MIB, 0)))
                .containsExactly(farOver);
    }

    @Test
    void aSiteThatSetsTheCheckGetsWhatItSet() {
        assertThat(MemoryPolicy.ALWAYS.victims(all, 8192 * MIB, ROOMY)).containsExactly(farOver, slightlyOver);
        assertThat(MemoryPolicy.NEVER.victims(all, 10 * MIB, ROOMY)).isEmpty();
    }

    @Test
    void aFreshForkIsForgivenUpToTwiceTheLimit() {
        Sample forked = sample(1, 500, 250, 0);
        Sample exploded = sample(2, 600, 0, 0);

        assertThat(MemoryPolicy.ALWAYS.victims(List.of(forked, exploded), 8192 * MIB, ROOMY))
                .containsExactly(exploded);
    }

    @Test
    void theExplanationIsInTheWordsThatSparkReads() {
        assertThat(MemoryPolicy.ALWAYS.explain(sample(1, 1500, 1500, 0)))
                .isEqualTo("The container was killed for its memory: 1.5 GB of 256 MB physical memory used."
                        + " Its peak was 1.5 GB, and its largest process was java (pid 9). Ask for 1920 MB or more.");
    }
}
