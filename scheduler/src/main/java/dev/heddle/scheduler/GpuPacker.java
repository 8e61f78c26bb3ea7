package dev.heddle.scheduler;

import dev.heddle.scheduler.index.Shape;
import dev.heddle.scheduler.resource.Resources;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;

/**
 * Chooses among machines that have free GPUs: the one where a container does the least harm to those expected later. That
 * is too costly to index, so workers score shards of the candidates, and the best of their proposals wins, in shard order.
 */
final class GpuPacker {
    /** Bounds the cost of a grant, whatever the size of the cluster. */
    private static final int MAX_MACHINES = 2048;

    /** Fixed, so that the proposals are the same with any number of threads. */
    private static final int SHARD = 64;

    private final Workers workers;
    private final Conditions conditions;

    private record Proposal(int candidate, double loss) {}

    GpuPacker(Workers workers, Conditions conditions) {
        this.workers = workers;
        this.conditions = conditions;
    }

    /** Whether a grant on this machine could strand GPUs. */
    boolean hasStakeIn(Machine machine) {
        return conditions.gpu >= 0
                && conditions.tuning().packing().enabled()
                && !machine.partition.gpuDemand.guess().isEmpty()
                && hasFreeGpu(machine);
    }

    /** Some acceptable machine of the partition must have room. Of equals, the fullest wins. */
    Machine choose(Shape shape, Partition partition, Predicate<Machine> acceptable) {
        Map<Prospect, Machine> candidates = new LinkedHashMap<>();
        List<Machine> seen = new ArrayList<>();
        Machine last = partition.index.fullest(shape, machine -> {
            if (!acceptable.test(machine)) {
                return false;
            }
            seen.add(machine);
            return !hasFreeGpu(machine) || seen.size() == MAX_MACHINES;
        });
        if (last != null && !hasFreeGpu(last)) {
            return last;
        }
        seen.forEach(machine -> candidates.putIfAbsent(prospectOf(machine), machine));
        List<Prospect> prospects = List.copyOf(candidates.keySet());
        Proposal[] proposals = new Proposal[(prospects.size() + SHARD - 1) / SHARD];
        workers.run(proposals.length, shard -> proposals[shard] = propose(prospects, shard, shape.size()));
        Proposal best = Collections.min(List.of(proposals), Comparator.comparingDouble(Proposal::loss));
        return Objects.requireNonNull(candidates.get(prospects.get(best.candidate)));
    }

    private static Proposal propose(List<Prospect> prospects, int shard, Resources size) {
        Proposal best = new Proposal(shard * SHARD, Double.POSITIVE_INFINITY);
        for (int i = shard * SHARD; i < Math.min(prospects.size(), (shard + 1) * SHARD); i++) {
            double loss = prospects.get(i).lossTo(size);
            best = loss < best.loss ? new Proposal(i, loss) : best;
        }
        return best;
    }

    private Prospect prospectOf(Machine machine) {
        GpuDemand.Guess guess = machine.partition.gpuDemand.guess();
        if (machine.prospect == null || machine.prospect.guess != guess) {
            machine.prospect = new Prospect(machine, guess, conditions.gpu);
        }
        return machine.prospect;
    }

    private boolean hasFreeGpu(Machine machine) {
        return Objects.requireNonNull(machine.room).offer.get(conditions.gpu) > 0;
    }
}
