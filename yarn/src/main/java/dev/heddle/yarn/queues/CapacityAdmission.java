package dev.heddle.yarn.queues;

import dev.heddle.scheduler.queue.Access;
import dev.heddle.scheduler.queue.Admission;
import dev.heddle.scheduler.queue.Amount;
import dev.heddle.scheduler.queue.Amount.Absolute;
import dev.heddle.scheduler.queue.Governed;
import dev.heddle.scheduler.queue.UserLimit;
import dev.heddle.scheduler.resource.ResourceTypes;
import dev.heddle.scheduler.resource.Resources;
import dev.heddle.yarn.config.Form;
import dev.heddle.yarn.queues.CapacityScope.Origin;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Whom a Capacity queue takes and how much of it one user may have: state, access lists, counts, sizes and lifetimes. */
final class CapacityAdmission {
    private static final int USUAL_APPLICATIONS = 10_000;
    private static final String MAX_APPLICATIONS = "maximum-applications";
    private static final String SUBMIT = "acl_submit_applications";

    private final ResourceTypes types;
    private final Governed<Resources> largestInCluster;
    private final Governed<Integer> clusterApplications;
    private final Optional<Governed<Integer>> queueApplications;

    CapacityAdmission(Keys keys, Governed<Resources> largestInCluster) {
        this.types = keys.types();
        this.largestInCluster = largestInCluster;
        String key = CapacityFile.PREFIX + MAX_APPLICATIONS;
        this.clusterApplications = keys.global(key, Form.INTEGER, USUAL_APPLICATIONS)
                .flatMap(Field::limit)
                .orElse(new Governed<>(USUAL_APPLICATIONS, key));
        this.queueApplications = keys.global(CapacityFile.PREFIX + "global-queue-max-application", Form.INTEGER, "")
                .flatMap(field -> field.integer().filter(count -> count > 0).map(field::governs));
    }

    /** {@code ofCluster} is the queue's largest guarantee as a fraction of a partition, if percentages alone fix it. */
    Admission read(CapacityScope queue, boolean isLeaf, Admission parent, Optional<Double> ofCluster) {
        Access unstated = queue.isRoot() ? Access.EVERYONE : Access.NOBODY;
        Duration maxLifetime = lifetime(queue.find("maximum-application-lifetime"), parent.maxLifetime());
        return new Admission(
                state(queue, parent.open()),
                new Governed<>(queue.find(SUBMIT).map(Field::access).orElse(unstated), queue.key(SUBMIT)),
                queue.find("acl_administer_queue").map(Field::access).orElse(unstated),
                isLeaf
                        ? maxApplications(queue, ofCluster)
                        : queue.isRoot() ? clusterApplications : Admission.ANY_NUMBER,
                queue.findOrGlobal(CapacityFile.MAX_PARALLEL)
                        .flatMap(Field::limit)
                        .orElse(Admission.ANY_NUMBER),
                Admission.ANY_NUMBER,
                largestContainer(queue, parent.largestContainer()),
                isLeaf
                        ? queue.find("default-application-priority")
                                .flatMap(Field::integer)
                                .orElse(0)
                        : 0,
                defaultLifetime(queue, parent.defaultLifetime(), maxLifetime, isLeaf),
                maxLifetime);
    }

    private static Governed<Boolean> state(CapacityScope queue, Governed<Boolean> parents) {
        return queue.find("state")
                .flatMap(field -> field.oneOf(List.of("RUNNING", "STOPPED")).map(state -> {
                    if (state.equals("RUNNING") && !parents.value()) {
                        field.error("a queue cannot run below a stopped one. Remove this key, or change "
                                + parents.setting() + ".");
                    }
                    return field.governs(state.equals("RUNNING"));
                }))
                .orElse(parents);
    }

    private Governed<Integer> maxApplications(CapacityScope queue, Optional<Double> ofCluster) {
        return queue.find(MAX_APPLICATIONS)
                .flatMap(field -> field.integer().filter(count -> count >= 0).map(field::governs))
                .or(() -> queueApplications)
                // The nudge keeps 30% of 10,000 from rounding down to 2,999.
                .or(() -> ofCluster.map(fraction -> new Governed<>(
                        (int) (clusterApplications.value() * fraction + 1e-6), queue.key(MAX_APPLICATIONS))))
                .orElse(Admission.ANY_NUMBER);
    }

    private Governed<Amount> largestContainer(CapacityScope queue, Governed<Amount> parents) {
        Optional<Field> all = queue.find("maximum-allocation");
        if (all.isPresent()) {
            return ResourceText.containerSize(all.get(), types)
                    .map(size -> narrowed(parents, all.get(), size.byType()))
                    .orElse(parents);
        }
        return narrowed(
                narrowed(parents, queue, "maximum-allocation-mb", Resources.MEMORY),
                queue,
                "maximum-allocation-vcores",
                Resources.CORES);
    }

    private Governed<Amount> narrowed(Governed<Amount> size, CapacityScope queue, String ending, int type) {
        return queue.find(ending)
                .filter(field -> !field.text().equals("-1"))
                .flatMap(field -> ResourceText.quantity(field, types.get(type), 0)
                        .map(amount -> narrowed(size, field, Map.of(type, new Absolute(amount)))))
                .orElse(size);
    }

    private Governed<Amount> narrowed(Governed<Amount> size, Field field, Map<Integer, Amount.Part> stated) {
        stated.forEach((type, part) -> {
            long limit = largestInCluster.value().get(type);
            if (part instanceof Absolute absolute && absolute.amount() > limit) {
                field.warning("above the cluster's largest container, %s, which wins. Lower this, or raise %s."
                        .formatted(types.describe(type, limit), largestInCluster.setting()));
            }
        });
        Map<Integer, Amount.Part> parts = new HashMap<>(size.value().byType());
        parts.putAll(stated);
        return field.governs(new Amount(parts, size.value().others()));
    }

    /** A negative lifetime inherits, and zero has no end. */
    private static @Nullable Duration lifetime(Optional<Field> field, @Nullable Duration inherited) {
        Optional<Field> stated = field.filter(it -> it.whole().orElse(-1L) >= 0);
        return stated.isEmpty()
                ? inherited
                : stated.flatMap(Field::seconds).filter(time -> !time.isZero()).orElse(null);
    }

    private static @Nullable Duration defaultLifetime(
            CapacityScope queue, @Nullable Duration inherited, @Nullable Duration max, boolean isLeaf) {
        Optional<Field> field = queue.find("default-application-lifetime");
        Duration lifetime = lifetime(field, inherited);
        if (lifetime == null) {
            // A parent hands down only what was stated: a child's own maximum may be longer than the parent's.
            return isLeaf ? max : null;
        }
        if (max == null || lifetime.compareTo(max) <= 0) {
            return lifetime;
        }
        field.filter(it -> it.seconds().isPresent())
                .ifPresent(it -> it.error("above the queue's maximum lifetime of %d s. Lower it, or raise the maximum."
                        .formatted(max.toSeconds())));
        return max;
    }

    /** The weights that a queue states, over those of its ancestors. */
    static Map<String, Field> userWeights(CapacityScope queue, Map<String, Field> inherited) {
        Map<String, Field> weights = new HashMap<>(inherited);
        for (String ending : queue.endingsOf("user-settings.")) {
            if (ending.endsWith(".weight")) {
                queue.find("user-settings." + ending)
                        .ifPresent(field -> weights.put(ending.substring(0, ending.lastIndexOf('.')), field));
            }
        }
        return weights;
    }

    static UserLimit userLimit(CapacityScope leaf, Map<String, Field> weightFields) {
        String minimumKey = "minimum-user-limit-percent";
        Governed<Double> minimum = leaf.findOrGlobal(minimumKey)
                .flatMap(field -> field.clamped(0, 100).map(percent -> field.governs(percent / 100)))
                .orElse(new Governed<>(1.0, leaf.key(minimumKey)));
        String factorKey = "user-limit-factor";
        boolean flexible = leaf.origin() == Origin.FLEXIBLE;
        Governed<Double> factor = (flexible ? leaf.find(factorKey) : leaf.findOrGlobal(factorKey))
                .flatMap(field -> field.decimal().map(field::governs))
                .orElse(new Governed<>(flexible ? -1.0 : 1.0, leaf.key(factorKey)));
        Map<String, Double> weights = new HashMap<>();
        weightFields.forEach((user, field) -> field.decimal().ifPresent(weight -> {
            if (weight < 0 || weight * minimum.value() > 1 + 1e-6) {
                field.error("out of range. Write a weight from 0 to 100 divided by " + minimum.setting() + ".");
            }
            weights.put(user, weight);
        }));
        return new UserLimit(minimum, factor, weights);
    }
}
