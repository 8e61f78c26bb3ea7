package dev.heddle.cli.sim;

import static java.util.Objects.requireNonNullElse;

import dev.heddle.scheduler.resource.Resources;
import dev.heddle.sim.swarm.Lifetime;
import dev.heddle.sim.swarm.Load;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** A standard load, and the changes to it. */
final class LoadOptions {
    static final String HEADING = "%nThe load. Each option changes the one that --load names:%n";

    @Option(names = "--load", paramLabel = "NAME", description = "${COMPLETION-CANDIDATES}. Default: ${DEFAULT-VALUE}.")
    Load.Standard standard = Load.Standard.SMALL;

    @Option(
            names = "--nodes",
            paramLabel = "N",
            converter = SimConverters.Nodes.class,
            description = "How many fake nodes.")
    @Nullable
    Integer nodes;

    @Option(
            names = "--node-size",
            paramLabel = "SIZE",
            converter = SimConverters.Size.class,
            description = "Memory and cores, such as 64g,32.")
    @Nullable
    Resources nodeSize;

    @Option(
            names = "--connections",
            paramLabel = "N",
            converter = SimConverters.Nodes.class,
            description = "How many the nodes share.")
    @Nullable
    Integer connections;

    @Option(
            names = "--labels",
            paramLabel = "N",
            converter = SimConverters.Many.class,
            description = "Define N labels, and divide nodes and applications among them.")
    @Nullable
    Integer labels;

    @Option(
            names = "--apps",
            paramLabel = "N",
            converter = SimConverters.Many.class,
            description = "How many applications.")
    @Nullable
    Integer applications;

    @Option(
            names = "--queues",
            paramLabel = "N",
            converter = SimConverters.Many.class,
            description = "Deal them out to the queues q0, q1 and so on.")
    @Nullable
    Integer queueCount;

    @Option(names = "--queue", paramLabel = "NAME", split = ",", description = "Deal them out to these queues instead.")
    @Nullable
    List<String> queues;

    @Option(
            names = "--poll-ms",
            paramLabel = "N",
            converter = SimConverters.Many.class,
            description = "A master's rest between calls.")
    @Nullable
    Integer pollMillis;

    @Option(
            names = "--containers",
            paramLabel = "N",
            converter = SimConverters.Many.class,
            description = "How many each application wants at once.")
    @Nullable
    Integer atOnce;

    @Option(
            names = "--size",
            paramLabel = "SIZE",
            converter = SimConverters.Size.class,
            description = "Of a container, such as 2g,1. Repeat it for a mix.")
    @Nullable
    List<Resources> sizes;

    @Option(
            names = "--lifetime-ms",
            paramLabel = "RANGE",
            converter = SimConverters.LifetimeMillis.class,
            description = "Of a container: 250, 125-375 or forever.")
    @Nullable
    Lifetime lifetime;

    Load load() {
        Load base = standard.load();
        return new Load(
                requireNonNullElse(nodes, base.nodes()),
                requireNonNullElse(nodeSize, base.nodeSize()),
                requireNonNullElse(connections, base.connections()),
                requireNonNullElse(labels, base.labels()),
                requireNonNullElse(applications, base.applications()),
                queues != null && !queues.isEmpty()
                        ? queues
                        : queueCount != null ? Load.numberedQueues(queueCount) : base.queues(),
                pollMillis == null ? base.poll() : Duration.ofMillis(pollMillis),
                requireNonNullElse(atOnce, base.atOnce()),
                requireNonNullElse(sizes, base.sizes()),
                requireNonNullElse(lifetime, base.lifetime()));
    }
}
