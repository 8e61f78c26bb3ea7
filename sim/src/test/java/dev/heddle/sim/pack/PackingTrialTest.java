package dev.heddle.sim.pack;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.heddle.scheduler.Workers;
import dev.heddle.scheduler.resource.Resources;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PackingTrialTest {
    @TempDir
    Path folder;

    private List<Pod> pods(String text) throws IOException {
        return Pod.read(Files.writeString(folder.resolve("pods.csv"), text));
    }

    private static List<GpuNode> nodes(int count, int gpus, String model) {
        return Collections.nCopies(count, new GpuNode(Resources.of(1 << 20, 96_000, gpus * 1000L), model));
    }

    @Test
    void whatNoPodCanUseStaysFreeUnderEitherPolicy() throws IOException {
        PackingTrial trial = new PackingTrial(
                Stream.concat(nodes(5, 2, "T4").stream(), nodes(5, 2, "A10").stream())
                        .toList(),
                pods("p,1000,1024,1,400,T4|V100\n"));
        assertThat(trial.run(1, BestFit::new)).isEqualTo(40);
        assertThat(trial.run(1, nodes -> new CorePacker(nodes, Workers.NONE))).isEqualTo(40);
    }

    @ParameterizedTest(name = "seed {0}")
    @ValueSource(longs = {1, 2})
    void everyPlacementIsTheSameWithAnyNumberOfThreads(long seed) {
        Random random = new Random(seed);
        List<GpuNode> nodes = IntStream.range(0, 300)
                .mapToObj(i -> new GpuNode(Resources.of(1 << 18, 16_000 + 100L * i, 2000), ""))
                .toList();
        List<Pod> pods = IntStream.range(0, 20)
                .mapToObj(i -> new Pod(
                        Resources.of(1024, 1000L * random.nextInt(1, 9), 100L * random.nextInt(3, 11)), List.of()))
                .toList();
        AtomicInteger mostShards = new AtomicInteger();
        Workers backwards = (shards, work) -> {
            mostShards.accumulateAndGet(shards, Math::max);
            IntStream.range(0, shards).forEach(shard -> work.accept(shards - 1 - shard));
        };
        Workers threads =
                (shards, work) -> IntStream.range(0, shards).parallel().forEach(work);

        List<List<Boolean>> placed = Stream.of(Workers.NONE, backwards, threads)
                .map(workers -> new CorePacker(nodes, workers))
                .map(packer -> new Random(seed)
                        .ints(1200, 0, pods.size())
                        .mapToObj(pods::get)
                        .map(packer::place)
                        .toList())
                .toList();

        assertThat(mostShards).hasValueGreaterThan(2);
        assertThat(placed.get(0)).contains(true, false).isEqualTo(placed.get(1)).isEqualTo(placed.get(2));
    }

    @Test
    void barsInACellAreNotTakenForTheSeparator() throws IOException {
        assertThat(pods("name,cpu_milli,memory_mib,num_gpu,gpu_milli,gpu_spec\n"
                        + "p,500,64,2,1000,D|C|B|A\n".repeat(3)))
                .containsOnly(new Pod(Resources.of(64, 500, 2000), List.of("A", "B", "C", "D")));
    }

    @Test
    void aListThatMakesNoSenseIsRefused() {
        assertThatThrownBy(() -> pods("a,1,1,1,500\nb,1,1,2,500\n"))
                .hasMessageContainingAll("pods.csv:2", "only one GPU can be shared");
        assertThatThrownBy(() -> pods("a,1,1,1,500\nTotal,1,1,1,500\n"))
                .hasMessageContainingAll("pods.csv:2", "totals");
        assertThatThrownBy(() -> pods("a,1,1,0,0\n")).hasMessageContaining("no pod asks for a GPU");
    }
}
