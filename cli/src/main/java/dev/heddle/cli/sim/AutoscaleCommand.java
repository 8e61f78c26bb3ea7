package dev.heddle.cli.sim;

import dev.heddle.autoscale.group.Bounds;
import dev.heddle.autoscale.group.DemandPolicy;
import dev.heddle.cli.shell.Converters;
import dev.heddle.cli.shell.Progress;
import dev.heddle.cli.shell.Terminal;
import dev.heddle.sim.elastic.Cloud;
import dev.heddle.sim.elastic.Contest;
import dev.heddle.sim.elastic.Standings;
import dev.heddle.sim.replay.Setup;
import dev.heddle.sim.trace.Trace;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

@Command(
        name = "autoscale",
        sortOptions = false,
        abbreviateSynopsis = true,
        description =
                "Play a trace under Heddle's autoscaler, target tracking and a fixed size, and report cost and waits.")
final class AutoscaleCommand implements Callable<Integer> {
    private static final List<Integer> CHARTED_TARGETS = List.of(20, 30, 40, 50, 60, 70, 80);

    static final class Percent extends Converters.Bounded {
        Percent() {
            super(100);
        }
    }

    @Spec
    CommandSpec spec = CommandSpec.create();

    @Mixin
    PlayOptions play = new PlayOptions();

    @Option(
            names = "--node-start-up",
            paramLabel = "TIME",
            converter = Converters.Time.class,
            description = "From asking for a node until it takes work. Default: 120s.")
    Duration startUp = Duration.ofMinutes(2);

    @Option(
            names = "--nodes",
            paramLabel = "N",
            converter = SimConverters.Nodes.class,
            description = "At the start. Default: the minimum.")
    @Nullable
    Integer nodes;

    @Option(names = "--min-nodes", paramLabel = "N", description = "Default: ${DEFAULT-VALUE}.")
    int min = 2;

    @Option(
            names = "--max-nodes",
            paramLabel = "N",
            converter = SimConverters.Nodes.class,
            description = "Default: ${DEFAULT-VALUE}.")
    int max = 1000;

    @Option(
            names = "--horizon",
            paramLabel = "TIME",
            converter = Converters.Time.class,
            description = "Heddle: the longest that waiting work is given to clear. Default: six start-ups.")
    @Nullable
    Duration horizon;

    @Option(
            names = "--linger",
            paramLabel = "TIME",
            converter = Converters.Time.class,
            description = "Heddle: how long a node stays after it was last needed. Default: 30s.")
    @Nullable
    Duration linger;

    @Option(
            names = "--target",
            paramLabel = "PERCENT",
            converter = Percent.class,
            description = "Target tracking: of CPU. Default: ${DEFAULT-VALUE}.")
    int target = 40;

    @Option(
            names = "--other-targets",
            paramLabel = "PERCENT",
            split = ",",
            converter = Percent.class,
            description = "Target tracking: also play these. Default: 60, or for a page 20 to 80.")
    @Nullable
    List<Integer> otherTargets;

    @Option(
            names = "--sample",
            paramLabel = "TIME",
            converter = Converters.Time.class,
            description = "Target tracking: between samples, at least 5s. Default: 60s.")
    Duration sample = Duration.ofMinutes(1);

    @Option(
            names = "--grow-after",
            paramLabel = "N",
            converter = Converters.Positive.class,
            description = "Target tracking: samples in a row above the target. Default: ${DEFAULT-VALUE}.")
    int growAfter = 3;

    @Option(
            names = "--shrink-after",
            paramLabel = "N",
            converter = Converters.Positive.class,
            description = "Target tracking: samples in a row well below it. Default: ${DEFAULT-VALUE}.")
    int shrinkAfter = 15;

    @Option(
            names = "--shrink-below",
            paramLabel = "PERCENT",
            converter = Percent.class,
            description = "Target tracking: what is well below, of the target. Default: ${DEFAULT-VALUE}.")
    int shrinkBelow = 90;

    @Option(
            names = "--fixed-slowdown",
            paramLabel = "FACTOR",
            description = "Fixed: its mean job time over target tracking's, at most. Default: ${DEFAULT-VALUE}.")
    double slowdown = 1.15;

    @Override
    public Integer call() throws IOException {
        int first = Objects.requireNonNullElse(nodes, min);
        require(min >= 0 && min <= max, "--min-nodes must be from 0 to --max-nodes, which is " + max);
        require(first >= min && first <= max, "--nodes must be from %d to %d".formatted(min, max));
        require(slowdown > 0 && Double.isFinite(slowdown), "--fixed-slowdown must be a number above 0");
        require(sample.compareTo(Contest.ROUND) >= 0, "--sample must be at least 5s");
        require(startUp.compareTo(Contest.LONGEST_START_UP) <= 0, "--node-start-up must be at most 20m");
        Setup start = play.setup(null, first);
        Trace trace = play.trace();
        DemandPolicy.Timing usual = DemandPolicy.Timing.defaults(startUp);
        Contest contest = new Contest(
                new Cloud(start, new Bounds(min, max), startUp),
                trace,
                new DemandPolicy.Timing(
                        startUp,
                        Objects.requireNonNullElse(horizon, usual.horizon()),
                        Objects.requireNonNullElse(linger, usual.linger())),
                new Contest.Tracking(target, sample, growAfter, shrinkAfter, shrinkBelow));
        Standings standings;
        try (Progress progress = new Progress(Terminal.ERR)) {
            standings = contest.run(
                    Objects.requireNonNullElse(otherTargets, play.page == null ? List.of(60) : CHARTED_TARGETS),
                    slowdown,
                    progress::show);
        }
        play.report(standings, List.of(standings.rows()), standings::page);
        return 0;
    }

    private void require(boolean holds, String rule) {
        if (!holds) {
            throw new ParameterException(spec.commandLine(), rule);
        }
    }
}
