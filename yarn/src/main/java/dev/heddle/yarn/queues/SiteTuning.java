package dev.heddle.yarn.queues;

import dev.heddle.scheduler.queue.Governed;
import dev.heddle.scheduler.queue.Tuning;
import dev.heddle.scheduler.queue.Tuning.Locality;
import dev.heddle.scheduler.queue.Tuning.Packing;
import dev.heddle.scheduler.queue.Tuning.Preempting;
import dev.heddle.scheduler.queue.Tuning.Reserving;
import dev.heddle.scheduler.queue.Tuning.Sizing;
import dev.heddle.scheduler.resource.ResourceTypes;
import dev.heddle.scheduler.resource.Resources;
import dev.heddle.yarn.config.Form;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** The scheduler's settings that mean the same whichever queue file a site has. */
final class SiteTuning {
    private static final String OWN = "heddle.scheduler.";
    private static final List<Integer> DEFAULT_MINIMUM = List.of(1024, 1);
    private static final List<Integer> DEFAULT_MAXIMUM = List.of(8192, 4);
    private static final List<String> OLD_ENDINGS = List.of("-mb", "-vcores");

    private final Keys keys;
    private final ResourceTypes types;

    SiteTuning(Keys keys) {
        this.keys = keys;
        this.types = keys.types();
    }

    /** Sizes as the Capacity scheduler has them: multiples of the minimum. */
    Sizing sizingByMinimum() {
        Resources minimum = minimum(1);
        return sizing(minimum, minimum);
    }

    /** Sizes as the Fair scheduler has them: steps of their own, from a minimum that may be zero. */
    Sizing sizingByIncrement() {
        return sizing(minimum(0), allocation("increment", 1, 1));
    }

    private Resources minimum(long least) {
        return allocation("minimum", 0, least);
    }

    private Sizing sizing(Resources minimum, Resources increment) {
        Resources maximum = allocation("maximum", Double.MAX_VALUE, 1);
        for (int type = 0; type < types.count(); type++) {
            if (minimum.get(type) > maximum.get(type)) {
                int index = type;
                String why = "the smallest container, %s, is above the largest, %s. Lower the one or raise the other."
                        .formatted(types.describe(type, minimum.get(type)), types.describe(type, maximum.get(type)));
                field("minimum", type).or(() -> field("maximum", index)).ifPresent(field -> field.error(why));
            }
        }
        return new Sizing(
                minimum, increment, new Governed<>(maximum, "yarn.scheduler.maximum-allocation-mb or -vcores"));
    }

    /** {@code least} binds memory and cores; any other type may be zero. */
    private Resources allocation(String bound, double others, long least) {
        return Resources.generate(types.count(), type -> {
            boolean isStandard = type < OLD_ENDINGS.size();
            long fallback = ResourceText.inCoreUnits(types.get(type), isStandard ? usual(bound, type) : others);
            return field(bound, type)
                    .flatMap(field -> ResourceText.quantity(field, types.get(type), isStandard ? least : 0))
                    .orElse(fallback);
        });
    }

    private static int usual(String bound, int standardType) {
        return (bound.equals("maximum") ? DEFAULT_MAXIMUM : DEFAULT_MINIMUM).get(standardType);
    }

    /** The key of {@code resource-types.xml} wins over the older one. */
    private Optional<Field> field(String bound, int type) {
        Optional<Field> old = type < OLD_ENDINGS.size()
                ? keys.global(
                        "yarn.scheduler." + bound + "-allocation" + OLD_ENDINGS.get(type),
                        Form.LONG,
                        usual(bound, type))
                : Optional.empty();
        return keys.global("yarn.resource-types." + types.get(type).name() + "." + bound + "-allocation", Form.TEXT, "")
                .filter(field -> !field.text().equals("-1"))
                .or(() -> old);
    }

    Preempting preempting(boolean enabled, boolean observeOnly, String graceKey, double minUtilization) {
        Duration grace = keys.millis(graceKey, Preempting.OFF.grace());
        boolean observe = keys.flag(OWN + "preemption.observe-only", observeOnly);
        Preempting.Mode whenEnabled = observe ? Preempting.Mode.OBSERVE : Preempting.Mode.ON;
        return new Preempting(enabled ? whenEnabled : Preempting.Mode.OFF, grace, minUtilization);
    }

    Tuning tuning(Sizing sizing, boolean memoryOnly, Locality locality, Preempting preempting) {
        Tuning defaults = Tuning.defaults(sizing);
        return new Tuning(
                sizing,
                memoryOnly,
                keys.integer("yarn.cluster.max-application-priority", 0),
                locality,
                packing(),
                reserving(),
                preempting,
                keys.flag(OWN + "admit-children", defaults.admitChildren()),
                seconds("gang-timeout-seconds", defaults.gangTimeout()),
                seconds("stall-alert-seconds", defaults.stallAlert()));
    }

    private Packing packing() {
        double floor = keys.fraction(OWN + "packing.fairness-floor", Packing.DEFAULT.fairnessFloor());
        Duration patience = keys.millis(OWN + "packing.patience-ms", Packing.DEFAULT.patience());
        boolean elastic = keys.flag(OWN + "elastic", false);
        return keys.flag(OWN + "packing.enabled", true)
                ? new Packing(true, floor, patience, elastic)
                : Packing.OFF.withElastic(elastic);
    }

    private Reserving reserving() {
        Reserving defaults = Reserving.DEFAULT;
        return new Reserving(
                keys.global(OWN + "reservation.delay-ms", Form.MILLIS, defaults.delay())
                        .filter(SiteTuning::isPositive)
                        .flatMap(Field::millis)
                        .orElse(defaults.delay()),
                keys.fraction(OWN + "reservation.max-of-nodes-each", defaults.maxOfNodesEach()),
                keys.fraction(OWN + "reservation.max-of-nodes", defaults.maxOfNodes()));
    }

    private Duration seconds(String ending, Duration fallback) {
        return keys.global(OWN + ending, Form.SECONDS, fallback)
                .filter(SiteTuning::isPositive)
                .map(field -> field.seconds().orElse(Field.NEVER))
                .orElse(fallback);
    }

    private static boolean isPositive(Field field) {
        return field.wholeFrom(1).isPresent();
    }
}
