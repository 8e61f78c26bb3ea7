package dev.heddle.scheduler;

import dev.heddle.scheduler.reason.Reason;
import dev.heddle.scheduler.resource.Resources;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Judges whether a gang could be granted if its partition held nothing but some masters. */
final class GangFit {
    private GangFit() {}

    /**
     * Null if the gang fits.
     *
     * @param needs how many containers of each size
     * @param generous whether masters are taken to land where they are least in the way, or most
     */
    static Reason.@Nullable GangImpossible check(
            Applicant applicant, Map<Resources, Long> needs, List<Applicant> masters, boolean generous) {
        Partition partition = applicant.asks.values().stream()
                .map(ask -> ask.seat.partition)
                .findFirst()
                .orElse(applicant.home);
        partition.refresh();
        List<Resources> inTheWay = masters.stream()
                .filter(master -> master.home == partition)
                .map(master -> master.masterCharge)
                .toList();
        Resources mastersSize = inTheWay.stream().reduce(Resources.NONE, Resources::plus);
        Resources needed = needs.entrySet().stream()
                .map(need -> need.getKey().times((double) need.getValue()))
                .reduce(Resources.NONE, Resources::plus);
        int size = needs.values().stream().mapToInt(Long::intValue).sum();
        Resources average = needed.times(1.0 / size);
        for (Account account = partition.account(applicant.queue); account != null; account = account.above) {
            if (account.ceiling != null && !needed.fitsIn(account.ceiling.less(mastersSize))) {
                Resources room = account.maximum.less(mastersSize);
                return new Reason.GangImpossible(
                        size,
                        needed,
                        "queue " + account.queue.path,
                        room,
                        room.holds(average),
                        account.terms().maximum().setting());
            }
        }
        Resources room = partition.total().less(mastersSize);
        long fitting = needed.fitsIn(room) ? size : Math.min(size - 1, room.holds(average));
        for (Map.Entry<Resources, Long> need : needs.entrySet()) {
            fitting = Math.min(fitting, size - need.getValue() + slots(partition, need.getKey(), inTheWay, generous));
        }
        return fitting >= size ? null : new Reason.GangImpossible(size, needed, "the nodes", room, fitting, "");
    }

    private static long slots(Partition partition, Resources size, List<Resources> masters, boolean generous) {
        Collection<NodeIndex.Model> models = partition.index.models();
        long slots = models.stream()
                .mapToLong(model -> model.machines.size() * model.capacity.holds(size))
                .sum();
        for (Resources master : masters) {
            slots -= generous
                    ? models.stream()
                            .mapToLong(model -> model.capacity.holds(size)
                                    - model.capacity.less(master).holds(size))
                            .min()
                            .orElse(0)
                    : (long) Math.ceil(master.dominantShareOf(size));
        }
        return Math.max(0, slots);
    }
}
