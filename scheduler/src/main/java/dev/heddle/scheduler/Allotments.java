package dev.heddle.scheduler;

import dev.heddle.scheduler.queue.Amount;
import dev.heddle.scheduler.queue.Share;
import dev.heddle.scheduler.resource.ResourceTypes;
import dev.heddle.scheduler.resource.Resources;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;

/** Turns the queues' configured amounts into resources, for a partition of its present size. */
final class Allotments {
    private final Resources total;
    private final ResourceTypes types;

    private Allotments(Resources total, ResourceTypes types) {
        this.total = total;
        this.types = types;
    }

    static void resolve(Partition partition, ResourceTypes types) {
        Allotments allotments = new Allotments(partition.total(), types);
        Account root = partition.root;
        allotments.limit(root, partition.total());
        root.guarantee = root.maximum;
        root.steadyShare = root.maximum;
        root.fairShare = root.maximum;
        allotments.resolveBelow(root);
    }

    private void resolveBelow(Account parent) {
        List<Account> children = parent.children();
        if (children.isEmpty()) {
            return;
        }
        children.forEach(child -> limit(child, parent.maximum));
        List<double[]> guarantees = IntStream.range(0, types.count())
                .mapToObj(type -> guarantees(parent, children, type))
                .toList();
        for (int i = 0; i < children.size(); i++) {
            int index = i;
            Account child = children.get(i);
            child.guarantee = Resources.generate(
                            types.count(), type -> Math.round(guarantees.get(type)[index]))
                    .min(child.maximum);
            child.weight = child.terms().weight() == Share.AS_GUARANTEED
                    ? child.guaranteedShare()
                    : child.terms().weight();
            child.fairShare = Resources.NONE;
        }
        share(parent.steadyShare, children, (child, share) -> child.steadyShare = share);
        share(
                parent.fairShare,
                children.stream().filter(child -> child.seatCount > 0).toList(),
                (child, share) -> child.fairShare = share);
        children.forEach(this::resolveBelow);
    }

    private void limit(Account account, Resources parentMaximum) {
        Amount amount = account.terms().maximum().value();
        Resources own = Resources.generate(
                types.count(),
                type -> Math.round(fixed(amount.part(type), type)
                        + (amount.part(type) instanceof Amount.OfParent part
                                ? part.fraction() * parentMaximum.get(type)
                                : 0)));
        account.maximum = own.min(parentMaximum);
        Resources ceiling = Resources.generate(
                types.count(), type -> own.get(type) < parentMaximum.get(type) ? own.get(type) : Resources.UNLIMITED);
        account.ceiling = ceiling.equals(types.unlimited()) ? null : ceiling;
    }

    /** Fixed parts first, then fractions of what they leave, then weights of the rest. */
    private double[] guarantees(Account parent, List<Account> children, int type) {
        List<Amount.Part> parts = children.stream()
                .map(child -> child.terms().guarantee().part(type))
                .toList();
        double fixed = parts.stream().mapToDouble(part -> fixed(part, type)).sum();
        double fractions = parts.stream()
                .mapToDouble(part -> part instanceof Amount.OfParent of ? of.fraction() : 0)
                .sum();
        double weights = parts.stream()
                .mapToDouble(part -> part instanceof Amount.ByWeight by ? by.weight() : 0)
                .sum();
        // In a Fair file, a parent with no guarantee of its own does not cancel those of its children.
        double available = (parent.guarantee.get(type) > 0 ? parent.guarantee : parent.maximum).get(type);
        double scale = fixed > available ? available / fixed : 1;
        double afterFixed = Math.max(0, parent.guarantee.get(type) - fixed);
        double afterFractions = afterFixed * Math.max(0, 1 - fractions);
        return parts.stream()
                .mapToDouble(part -> {
                    if (part instanceof Amount.OfParent of) {
                        return afterFixed * of.fraction() / Math.max(1, fractions);
                    }
                    return part instanceof Amount.ByWeight by && weights > 0
                            ? afterFractions * by.weight() / weights
                            : scale * fixed(part, type);
                })
                .toArray();
    }

    private double fixed(Amount.Part part, int type) {
        if (part instanceof Amount.OfCluster of) {
            return of.fraction() * total.get(type);
        }
        return part instanceof Amount.Absolute absolute ? (double) absolute.amount() : 0;
    }

    /** Each type is divided on its own, whatever the queues want, as stock YARN reports its fair shares. */
    private void share(Resources whole, List<Account> children, BiConsumer<Account, Resources> result) {
        List<List<Resources>> byType = IntStream.range(0, types.count())
                .mapToObj(type -> Division.divide(
                        Resources.of(whole.get(type)),
                        children.stream()
                                .map(child -> new Division.Claim(
                                        Resources.of(child.guarantee.get(type)),
                                        Resources.of(child.maximum.get(type)),
                                        Resources.of(total.get(type)),
                                        child.weight))
                                .toList()))
                .toList();
        for (int i = 0; i < children.size(); i++) {
            int index = i;
            result.accept(
                    children.get(i),
                    Resources.generate(
                                    types.count(),
                                    type -> byType.get(type).get(index).get(0))
                            .min(whole));
        }
    }
}
