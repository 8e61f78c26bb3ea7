package dev.heddle.cli.sim;

import dev.heddle.cli.shell.Converters;
import dev.heddle.cli.shell.Progress;
import dev.heddle.cli.shell.Terminal;
import dev.heddle.manager.writer.AllCores;
import dev.heddle.scheduler.Workers;
import dev.heddle.sim.pack.BestFit;
import dev.heddle.sim.pack.CorePacker;
import dev.heddle.sim.pack.GpuNode;
import dev.heddle.sim.pack.PackingTrial;
import dev.heddle.sim.pack.Pod;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "pack", sortOptions = false, description = "Run the published GPU packing test on Heddle's placement.")
final class PackCommand implements Callable<Integer> {
    static final class Seeds extends Converters.Bounded {
        Seeds() {
            super(1000);
        }
    }

    record Outcome(double allocatedGpuPercent, List<Double> seeds) {}

    @Option(
            names = "--nodes",
            paramLabel = "FILE",
            required = true,
            description = "sn, cpu_milli, memory_mib, gpu, model.")
    Path nodes = Path.of("");

    @Option(
            names = "--pods",
            paramLabel = "FILE",
            required = true,
            description = "name, cpu_milli, memory_mib, num_gpu, gpu_milli, gpu_spec.")
    Path pods = Path.of("");

    @Option(
            names = "--seeds",
            paramLabel = "N",
            converter = Seeds.class,
            description = "Orders of arrival to try. Default: ${DEFAULT-VALUE}.")
    int seeds = 10;

    @Option(names = "--best-fit", description = "Place by the paper's BestFit instead, to check the method.")
    boolean bestFit;

    @Option(names = "--parallel", description = "Score nodes on every core. The result is the same.")
    boolean parallel;

    @Option(names = "--json", description = "Print JSON.")
    boolean json;

    @Override
    public Integer call() throws IOException {
        PackingTrial trial = new PackingTrial(GpuNode.read(nodes), Pod.read(pods));
        long hopeless = trial.hopelessPods();
        if (hopeless > 0) {
            Terminal.ERR.println(
                    "Warning: %,d of the pods fit on no node even when it is empty. Check their sizes and GPU models."
                            .formatted(hopeless));
        }
        Workers workers = parallel ? AllCores.WORKERS : Workers.NONE;
        List<Double> results = new ArrayList<>();
        try (Progress progress = new Progress(Terminal.ERR)) {
            for (int seed = 1; seed <= seeds; seed++) {
                progress.show("Seed %d of %d".formatted(seed, seeds));
                results.add(trial.run(seed, order -> bestFit ? new BestFit(order) : new CorePacker(order, workers)));
            }
        }
        DoubleSummaryStatistics all =
                results.stream().mapToDouble(Double::doubleValue).summaryStatistics();
        if (json) {
            Terminal.OUT.printJson(new Outcome(all.getAverage(), results));
        } else {
            Terminal.OUT.println(
                    "%.2f%% of the GPUs are allocated at 130%% demand. The seeds range from %.2f%% to %.2f%%."
                            .formatted(all.getAverage(), all.getMin(), all.getMax()));
        }
        return 0;
    }
}
