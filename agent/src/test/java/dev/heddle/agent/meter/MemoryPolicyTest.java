package dev.heddle.agent.meter;

import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.agent.process.ContainerProcess;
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
        return sample(number, residentMb, settledMb, virtualMb, 256);
    }

    private static Sample sample(int number, long residentMb, long settledMb, long virtualMb, long chargeMb) {
        ContainerProcess.Traffic none = new ContainerProcess.Traffic(0, 0);
        return new Sample(
                ContainerId.fromString("container_1_0001_01_00000" + number),
                false,
                256 * MIB,
                chargeMb * MIB,
                chargeMb < 256,
                residentMb * MIB,
                number,
                new Usage(residentMb * MIB, settledMb * MIB, 0, virtualMb * MIB, 0, none, none, "java (pid 9)"));
    }

    @Test
    void thoseOverTheirChargeGiveWayAsPreemptedAndOnlyWhenTheNodeRunsShort() {
        List<Sample> lean = List.of(sample(1, 200, 200, 0, 100), sample(2, 90, 90, 0, 100), sample(3, 240, 240, 0));
        assertThat(MemoryPolicy.ALWAYS.victims(lean, 600 * MIB, ROOMY)).isEmpty();
        assertThat(MemoryPolicy.NEVER.victims(lean, 500 * MIB, ROOMY))
                .containsOnlyKeys(lean.get(0).id())
                .allSatisfy((id, ending) -> assertThat(ending.status()).isEqualTo(-102));
    }

    @Test
    void whenRisenChargesPassTheCapacityTheYoungestGivesWay() {
        List<Sample> risen = List.of(sample(1, 200, 200, 0, 220), sample(2, 200, 200, 0, 220), sample(3, 200, 200, 0));
        assertThat(MemoryPolicy.WHEN_SHORT.victims(risen, 500 * MIB, ROOMY))
                .containsOnlyKeys(risen.get(1).id());
    }

    @Test
    void byDefaultNobodyDiesWhileTheNodeHasRoom() {
        assertThat(MemoryPolicy.WHEN_SHORT.victims(all, 1024 * MIB, ROOMY)).isEmpty();
    }

    @Test
    void whenTheNodeRunsShortTheFurthestOverDiesAndNoMoreThanIsNeeded() {
        assertThat(MemoryPolicy.WHEN_SHORT.victims(all, 700 * MIB, ROOMY).keySet())
                .containsExactly(farOver.id());
        assertThat(MemoryPolicy.WHEN_SHORT.victims(all, 10 * MIB, ROOMY).keySet())
                .containsExactly(farOver.id(), slightlyOver.id());
    }

    @Test
    void aMachineThatRunsShortCountsToo() {
        assertThat(MemoryPolicy.WHEN_SHORT
                        .victims(all, 8192 * MIB, new Machine(16_384 * MIB, 600 * MIB, 0))
                        .keySet())
                .containsExactly(farOver.id());
    }

    @Test
    void aSiteThatSetsTheCheckGetsWhatItSet() {
        assertThat(MemoryPolicy.ALWAYS.victims(all, 8192 * MIB, ROOMY).keySet())
                .containsExactly(farOver.id(), slightlyOver.id());
        assertThat(MemoryPolicy.NEVER.victims(all, 10 * MIB, ROOMY)).isEmpty();
    }

    @Test
    void aFreshForkIsForgivenUpToTwiceTheLimit() {
        Sample forked = sample(1, 500, 250, 0);
        Sample exploded = sample(2, 600, 0, 0);

        assertThat(MemoryPolicy.ALWAYS
                        .victims(List.of(forked, exploded), 8192 * MIB, ROOMY)
                        .keySet())
                .containsExactly(exploded.id());
    }

    @Test
    void theExplanationIsInTheWordsThatSparkReads() {
        assertThat(MemoryPolicy.ALWAYS
                        .victims(List.of(sample(1, 1500, 1500, 0)), 0, ROOMY)
                        .values()
                        .iterator()
                        .next()
                        .diagnostics())
                .isEqualTo("The container was killed for its memory: 1.5 GB of 256 MB physical memory used."
                        + " Its peak was 1.5 GB, and its largest process was java (pid 9). Ask for 1920 MB or more.");
    }
}
