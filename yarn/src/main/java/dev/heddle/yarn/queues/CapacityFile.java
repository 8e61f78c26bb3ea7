package dev.heddle.yarn.queues;

import dev.heddle.scheduler.queue.Admission;
import dev.heddle.scheduler.queue.Governed;
import dev.heddle.scheduler.queue.QueuePlan;
import dev.heddle.scheduler.queue.QueueSpec;
import dev.heddle.scheduler.queue.Tuning;
import dev.heddle.scheduler.queue.Tuning.Delay;
import dev.heddle.yarn.config.Form;
import dev.heddle.yarn.config.Location;
import dev.heddle.yarn.config.Problem;
import dev.heddle.yarn.config.Property;
import dev.heddle.yarn.config.Settings;
import dev.heddle.yarn.config.XmlElement;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** Compiles {@code capacity-scheduler.xml}: the keys for the whole scheduler here, its queues and mappings next door. */
final class CapacityFile {
    static final String PREFIX = "yarn.scheduler.capacity.";
    static final String ROOT_QUEUES = PREFIX + "root.queues";
    static final String PREEMPTION = "yarn.resourcemanager.monitor.capacity.preemption.";
    static final String MAX_PARALLEL = "max-parallel-apps";

    private CapacityFile() {}

    /** As in stock, the file lies over the site's other files, and a key may stand in any of them. */
    static QueuePlan plan(
            Optional<XmlElement> root, Settings site, Function<Path, Optional<String>> files, Problems problems) {
        List<Property> written = root.map(Property::allIn).orElse(List.of());
        Settings settings = site.under(root.isPresent() || site.isSet(ROOT_QUEUES) ? written : oneQueue(site));
        Keys keys = new Keys(settings, problems);
        if (root.isPresent()
                && !settings.isSet(ROOT_QUEUES)
                && !CapacityQueues.makesQueues(CapacityScope.declared(keys, QueueNames.ROOT))) {
            throw problems.fatal(
                    root.get().location(),
                    root.get().name().equals("allocations")
                            ? "this is a Fair scheduler file. Name it fair-scheduler.xml, and choose FairScheduler in yarn-site.xml."
                            : ROOT_QUEUES
                                    + " is not set, so there are no queues. Set it to the names of the top queues, such as \"default\".");
        }
        Tuning tuning = tuning(keys);
        QueueSpec tree = new CapacityQueues(keys, tuning).root();
        QueueIndex queues = new QueueIndex(tree, true);
        QueuePlan plan = new QueuePlan(
                tree,
                new CapacityMappings(
                                keys, queues, name -> files.apply(site.dir().resolve(name)))
                        .rules(),
                true,
                maxRunningByUser(keys),
                keys.global(PREFIX + "user." + MAX_PARALLEL, Form.INTEGER, "")
                        .flatMap(Field::limit)
                        .orElse(Admission.ANY_NUMBER),
                tuning);
        root.ifPresent(element -> StrayKeys.reportUnreadable(element, problems));
        new StrayKeys(settings, keys, queues).report(written);
        return plan;
    }

    /** What the file that ships with Hadoop declares, where the site does not say otherwise. */
    private static List<Property> oneQueue(Settings site) {
        Location nowhere = Location.of(site.dir());
        return List.of(
                        new Property(ROOT_QUEUES, "default", false, nowhere),
                        new Property(PREFIX + "root.default.capacity", "100", false, nowhere))
                .stream()
                .filter(property -> !site.isSet(property.key()))
                .toList();
    }

    private static Map<String, Governed<Integer>> maxRunningByUser(Keys keys) {
        Map<String, Governed<Integer>> limits = new HashMap<>();
        for (String ending : keys.endingsOf(PREFIX + "user.")) {
            if (ending.endsWith("." + MAX_PARALLEL)) {
                String user = ending.substring(0, ending.lastIndexOf('.'));
                keys.find(PREFIX + "user." + ending).flatMap(Field::limit).ifPresent(limit -> limits.put(user, limit));
            }
        }
        return limits;
    }

    private static Tuning tuning(Keys keys) {
        SiteTuning site = new SiteTuning(keys);
        boolean monitors = keys.flag("yarn.resourcemanager.scheduler.monitor.enable", false);
        boolean preempts = keys.global(
                        "yarn.resourcemanager.scheduler.monitor.policies",
                        Form.LIST,
                        "ProportionalCapacityPreemptionPolicy")
                .map(field -> field.text().contains("Preemption"))
                .orElse(true);
        return site.tuning(
                site.sizingByMinimum(),
                keys.global(PREFIX + "resource-calculator", Form.TEXT, "DefaultResourceCalculator")
                        .map(CapacityFile::countsMemoryOnly)
                        .orElse(true),
                locality(keys),
                site.preempting(
                        monitors && preempts,
                        keys.flag(PREEMPTION + "observe_only", false),
                        PREEMPTION + "max_wait_before_kill",
                        0));
    }

    private static boolean countsMemoryOnly(Field calculator) {
        String name = QueueNames.lastOf(calculator.text());
        List<String> known = List.of("DefaultResourceCalculator", "DominantResourceCalculator");
        if (!known.contains(name)) {
            calculator.error(
                    "there is no calculator %s. %s".formatted(Problem.quote(name), Problems.choose(name, known)));
        }
        return name.equals(known.get(0));
    }

    static Tuning.Locality locality(Keys keys) {
        return new Tuning.Locality(
                heartbeats(keys, "node-locality-delay", 40), heartbeats(keys, "rack-locality-additional-delay", 0));
    }

    private static Delay heartbeats(Keys keys, String ending, int fallback) {
        int count = keys.integer(PREFIX + ending, fallback);
        return new Delay(Math.max(0, count), 0, Duration.ZERO);
    }
}
