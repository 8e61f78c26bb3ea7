package dev.heddle.cli.sim;

import dev.heddle.cli.shell.Progress;
import dev.heddle.cli.shell.Terminal;
import dev.heddle.sim.replay.Comparison;
import dev.heddle.sim.replay.Outcome;
import dev.heddle.sim.replay.Replay;
import dev.heddle.sim.replay.ReportPage;
import dev.heddle.sim.replay.Setup;
import dev.heddle.sim.trace.Trace;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "replay",
        sortOptions = false,
        abbreviateSynopsis = true,
        description = "Play a trace on Heddle's scheduler under virtual time, and report waits, use and fairness.")
final class ReplayCommand implements Callable<Integer> {
    @Mixin
    PlayOptions play = new PlayOptions();

    @Option(
            names = "--nodes",
            paramLabel = "N",
            converter = SimConverters.Nodes.class,
            description = "Default: ${DEFAULT-VALUE}.")
    int nodes = 300;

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

    @Override
    public Integer call() throws IOException {
        List<Setup> setups = new ArrayList<>(List.of(play.setup(null, nodes)));
        if (otherQueues != null || otherNodes != null) {
            setups.add(play.setup(otherQueues, Objects.requireNonNullElse(otherNodes, nodes)));
        }
        Trace trace = play.trace();
        Comparison comparison = new Comparison(
                setups.stream().map(setup -> replay(setup, trace)).toList());
        play.report(
                comparison,
                List.of(comparison.totals(), comparison.queues()),
                name -> ReportPage.render(name, comparison));
        return 0;
    }

    private static Outcome replay(Setup setup, Trace trace) {
        try (Progress progress = new Progress(Terminal.ERR)) {
            return Replay.run(
                    setup,
                    trace,
                    ended -> progress.show("%s: %,d of %,d jobs"
                            .formatted(setup.name(), ended, trace.jobs().size())));
        }
    }
}
