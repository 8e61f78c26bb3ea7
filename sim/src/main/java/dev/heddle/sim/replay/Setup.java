package dev.heddle.sim.replay;

import dev.heddle.scheduler.queue.Admission;
import dev.heddle.scheduler.queue.Governed;
import dev.heddle.scheduler.queue.PlacementRule;
import dev.heddle.scheduler.queue.QueuePlan;
import dev.heddle.scheduler.queue.QueueSpec;
import dev.heddle.scheduler.queue.Share;
import dev.heddle.scheduler.queue.Tuning;
import dev.heddle.scheduler.resource.ResourceTypes;
import dev.heddle.scheduler.resource.Resources;
import dev.heddle.sim.SimulationException;
import dev.heddle.sim.trace.Job;
import dev.heddle.yarn.config.Settings;
import dev.heddle.yarn.queues.Inspection;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** A cluster to replay a trace on: equal nodes, and their queues. */
public record Setup(String name, QueuePlan plan, int nodes, Resources nodeSize) {
    private static final double MASTERS_FRACTION = 0.5;

    /** One fair queue, of which masters may hold half. It takes every job, and grants sizes exactly as they are asked. */
    public static Setup withOneQueue(int nodes, Resources nodeSize) {
        QueueSpec queue = QueueSpec.named("default")
                .withShare(
                        QueueSpec.DEFAULT_PARTITION,
                        Share.EQUAL.withMastersFraction(new Governed<>(MASTERS_FRACTION, "")));
        Tuning tuning = Tuning.defaults(new Tuning.Sizing(Resources.NONE, Resources.NONE, largest(nodeSize)));
        List<PlacementRule> everyJob = List.of(PlacementRule.place("%default", false, PlacementRule.Fallback.REJECT));
        return new Setup(
                "one queue",
                new QueuePlan(QueueSpec.named("root", queue), everyJob, true, Map.of(), Admission.ANY_NUMBER, tuning),
                nodes,
                nodeSize);
    }

    public Setup withNodes(int count) {
        return new Setup(name, plan, count, nodeSize);
    }

    /** With or without the placement that lets nodes empty. */
    public Setup withElastic(boolean elastic) {
        Tuning tuning = plan.tuning();
        return new Setup(
                name,
                plan.withTuning(
                        tuning.with(tuning.locality(), tuning.packing().withElastic(elastic), tuning.preemption())),
                nodes,
                nodeSize);
    }

    /** With the site's settings beside the file, except that any container which fits a node is allowed. */
    public static Setup withQueueFile(Path file, int nodes, Resources nodeSize) {
        Settings site = Settings.load(file.toAbsolutePath().resolveSibling(""));
        if (!site.resourceTypes().equals(ResourceTypes.STANDARD)
                && !site.resourceTypes().equals(Job.TYPES)) {
            throw new SimulationException(
                    "A trace has only memory, cores and GPUs. Copy %s to a folder with no other resource type."
                            .formatted(file));
        }
        QueuePlan plan = Inspection.queueFile(file, site).compile(site).plan();
        Tuning.Sizing sizing = plan.tuning().sizing();
        return new Setup(
                file.toString(),
                plan.withTuning(plan.tuning()
                        .withSizing(new Tuning.Sizing(sizing.minimum(), sizing.increment(), largest(nodeSize)))),
                nodes,
                nodeSize);
    }

    private static Governed<Resources> largest(Resources nodeSize) {
        return new Governed<>(nodeSize, "--node-size");
    }

    Resources capacity() {
        return nodeSize.times(nodes);
    }
}
