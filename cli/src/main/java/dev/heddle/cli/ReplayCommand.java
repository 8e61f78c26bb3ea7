package dev.heddle.cli;

import dev.heddle.cli.shell.Progress;
import dev.heddle.cli.shell.Table;
import dev.heddle.cli.shell.Terminal;
import dev.heddle.scheduler.resource.Resources;
import dev.heddle.sim.replay.Comparison;
import dev.heddle.sim.replay.Outcome;
import dev.heddle.sim.replay.Replay;
import dev.heddle.sim.replay.ReportPage;
import dev.heddle.sim.replay.Setup;
import dev.heddle.sim.trace.Trace;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "replay",
        sortOptions = false,
        abbreviateSynopsis = true,
        description = "Play a trace on Heddle's scheduler under virtual time, and report waits, use and fairness.")
final class ReplayCommand implements Callable<Integer> {
    @Option(
            names = "--trace",
            paramLabel = "FILE",
            required = true,
            description = "A SWIM, Alibaba batch or Heddle trace.")
    Path traceFile = Path.of("");

    @Option(names = "--queues", paramLabel = "FILE", description = "A Fair or Capacity file. Default: one fair queue.")
    @Nullable
    Path queues;

    @Option(
            names = "--nodes",
            paramLabel = "N",
            converter = SimConverters.Nodes.class,
            description = "Default: ${DEFAULT-VALUE}.")
    int nodes = 300;

    @Option(
            names = "--node-size",
            paramLabel = "SIZE",
            converter = SimConverters.Size.class,
            description = "Memory, cores and perhaps GPUs. Default: 64g,16.")
    Resources nodeSize = Resources.ofMibAndCores(64 << 10, 16);

    @Option(names = "--against", paramLabel = "FILE", description = "Play it again with this queue file, and compare.")
    @Nullable
    Path otherQueues;

    @Option(
            names = "--against-nodes",
            paramLabel = "N",
            converter = SimConverters.Nodes.class,
            description = "Play it again on this many nodes, and compare.")
    @Nullable
    Integer otherNodes;

    @Option(names = "--html", paramLabel = "FILE", description = "Also write a page with charts.")
    @Nullable
    Path page;

    @Option(names = "--json", description = "Print JSON.")
    boolean json;

    @ArgGroup(validate = false, heading = TraceOptions.HEADING)
    TraceOptions traceOptions = new TraceOptions();

    @Override
    public Integer call() throws IOException {
        List<Setup> setups = new ArrayList<>(List.of(setup(queues, nodes)));
        if (otherQueues != null || otherNodes != null) {
            setups.add(
                    setup(otherQueues != null ? otherQueues : queues, Objects.requireNonNullElse(otherNodes, nodes)));
        }
        Trace trace = traceOptions.read(traceFile);
        Comparison comparison =
                new Comparison(setups.stream().map(setup -> play(setup, trace)).toList());
        if (json) {
            Terminal.OUT.printJson(comparison);
        } else {
            print(comparison.totals());
            Terminal.OUT.println("");
            print(comparison.queues());
        }
        if (page != null) {
            Files.writeString(page, ReportPage.render(traceFile.toString(), comparison));
        }
        return 0;
    }

    private Setup setup(@Nullable Path file, int count) {
        return file == null ? Setup.withOneQueue(count, nodeSize) : Setup.withQueueFile(file, count, nodeSize);
    }

    private static Outcome play(Setup setup, Trace trace) {
        try (Progress progress = new Progress(Terminal.ERR)) {
            return Replay.run(
                    setup,
                    trace,
                    ended -> progress.show("%s: %,d of %,d jobs"
                            .formatted(setup.name(), ended, trace.jobs().size())));
        }
    }

    private static void print(List<List<String>> rows) {
        Table table = new Table();
        rows.forEach(row -> table.row(row.toArray()));
        table.printTo(Terminal.OUT);
    }
}
