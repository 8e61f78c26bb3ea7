package dev.heddle.cli.sim;

import dev.heddle.cli.shell.Converters;
import dev.heddle.cli.shell.Failure;
import dev.heddle.cli.shell.Progress;
import dev.heddle.cli.shell.Terminal;
import dev.heddle.sim.clusters.Shared;
import dev.heddle.sim.clusters.Sharing;
import dev.heddle.sim.clusters.Site;
import dev.heddle.sim.swarm.Load;
import dev.heddle.sim.trace.Trace;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "clusters",
        sortOptions = false,
        abbreviateSynopsis = true,
        description =
                "Play a trace on several clusters with fixed homes, routing and borrowing, and on one of the same nodes.")
final class SimClustersCommand implements Callable<Integer> {
    static final class UpToHundred extends Converters.Bounded {
        UpToHundred() {
            super(100);
        }
    }

    @Mixin
    PlayOptions play = new PlayOptions();

    @Option(
            names = "--clusters",
            paramLabel = "N",
            converter = UpToHundred.class,
            description = "Default: ${DEFAULT-VALUE}.")
    int clusters = 10;

    @Option(
            names = "--nodes",
            paramLabel = "N",
            converter = SimConverters.Nodes.class,
            description = "Of each cluster. Default: as --used needs.")
    @Nullable
    Integer nodes;

    @Option(
            names = "--used",
            paramLabel = "PERCENT",
            converter = UpToHundred.class,
            description = "How full the clusters are together, over the trace. Default: ${DEFAULT-VALUE}.")
    int used = 80;

    @Option(
            names = "--seed",
            paramLabel = "N",
            description = "Draws the fixed homes, with the weight 1 / rank. Default: ${DEFAULT-VALUE}.")
    long seed = 1;

    @Override
    public Integer call() throws IOException {
        Trace trace = play.trace();
        int each = nodes != null ? nodes : Site.nodesFor(trace, play.nodeSize, clusters, used);
        if ((long) each * clusters > Load.MAX_NODES) {
            throw new Failure("%d clusters of %,d nodes are more than the limit of %,d nodes. Give a smaller --nodes."
                    .formatted(clusters, each, Load.MAX_NODES));
        }
        Site site = new Site(play.setup(null, each), clusters, seed);
        Map<String, Shared.Result> results = new LinkedHashMap<>();
        try (Progress progress = new Progress(Terminal.ERR)) {
            for (Sharing sharing : Sharing.values()) {
                results.put(
                        sharing.word(),
                        site.play(
                                trace,
                                sharing,
                                ended -> progress.show("%s: %,d of %,d jobs"
                                        .formatted(
                                                sharing.word(),
                                                ended,
                                                trace.jobs().size()))));
            }
        }
        Shared shared = new Shared(clusters, each, trace.jobs().size(), results);
        play.report(shared, List.of(shared.rows()), shared::page);
        return 0;
    }
}
