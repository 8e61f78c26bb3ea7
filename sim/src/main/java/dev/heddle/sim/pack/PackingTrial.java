package dev.heddle.sim.pack;

import dev.heddle.sim.SimulationException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.DoubleSummaryStatistics;
import java.util.Iterator;
import java.util.List;
import java.util.Random;
import java.util.function.Function;

/** Pods arrive in random order and never end, until 130% of the GPUs have been asked for. One that fits nowhere is dropped. */
public record PackingTrial(List<GpuNode> nodes, List<Pod> pods) {
    private static final int DEMAND_PERCENT = 130;
    private static final int MAX_ARRIVALS = 1_000_000;

    /** How many of the pods could not run even on an empty cluster. */
    public long hopelessPods() {
        List<GpuNode> kinds = nodes.stream().distinct().toList();
        return pods.stream()
                .filter(pod ->
                        kinds.stream().noneMatch(node -> pod.size().fitsIn(node.size()) && pod.accepts(node.model())))
                .count();
    }

    /** The percentage of the GPUs that is allocated: its mean over the arrivals at which the demand rounds to 130%. */
    public double run(long seed, Function<List<GpuNode>, Packer> policy) {
        Random random = new Random(seed);
        long capacity = nodes.stream().mapToLong(GpuNode::gpus).sum();
        List<Pod> arrivals = arrivals(capacity * DEMAND_PERCENT / 100, random);
        Packer packer = policy.apply(shuffled(nodes, random));
        DoubleSummaryStatistics atTheEnd = new DoubleSummaryStatistics();
        long arrived = 0;
        long allocated = 0;
        for (Pod pod : arrivals) {
            arrived += pod.gpus();
            allocated += packer.place(pod) ? pod.gpus() : 0;
            if (Math.round(100.0 * arrived / capacity) == DEMAND_PERCENT) {
                atTheEnd.accept(100.0 * allocated / capacity);
            }
        }
        // On a few nodes, one pod is more than a percent.
        return atTheEnd.getCount() > 0 ? atTheEnd.getAverage() : 100.0 * allocated / capacity;
    }

    /** The whole list once, and then pods drawn from it. As in the paper, the last is judged by its share of one GPU. */
    private List<Pod> arrivals(long limit, Random random) {
        Iterator<Pod> once = shuffled(pods, random).iterator();
        List<Pod> arrivals = new ArrayList<>();
        long asked = 0;
        while (arrivals.size() < MAX_ARRIVALS) {
            Pod pod = once.hasNext() ? once.next() : pods.get(random.nextInt(pods.size()));
            if (asked + pod.ofEachGpu() > limit) {
                return arrivals;
            }
            asked += pod.gpus();
            arrivals.add(pod);
        }
        throw new SimulationException(
                "It would take over %d of these pods to fill these nodes. Use fewer nodes.".formatted(MAX_ARRIVALS));
    }

    private static <T> List<T> shuffled(List<T> items, Random random) {
        List<T> copy = new ArrayList<>(items);
        Collections.shuffle(copy, random);
        return copy;
    }
}
