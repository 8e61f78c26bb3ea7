package dev.heddle.yarn.queues;

import dev.heddle.scheduler.queue.Admission;
import dev.heddle.scheduler.queue.Governed;
import dev.heddle.scheduler.queue.PlacementRule;
import dev.heddle.scheduler.queue.PlacementRule.Subject;
import dev.heddle.scheduler.queue.QueuePlan;
import dev.heddle.scheduler.queue.QueueSpec;
import dev.heddle.scheduler.queue.Tuning;
import dev.heddle.scheduler.queue.Tuning.Delay;
import dev.heddle.yarn.config.Form;
import dev.heddle.yarn.config.XmlElement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Compiles {@code fair-scheduler.xml}: its users, groups and the site's Fair keys here, its queues and rules next door. */
final class FairFile {
    static final String PREFIX = "yarn.scheduler.fair.";

    private final Keys keys;
    private final Problems problems;
    private final Elements top;

    FairFile(Optional<XmlElement> root, Keys keys) {
        this.keys = keys;
        this.problems = keys.problems();
        if (root.isPresent() && !root.get().name().equals("allocations")) {
            throw problems.fatal(
                    root.get().location(),
                    "the root element is <%s>. A Fair scheduler file has everything inside <allocations>."
                            .formatted(root.get().name()));
        }
        this.top = new Elements(Elements.TOP, "", root.map(XmlElement::children).orElse(List.of()), problems);
    }

    QueuePlan plan() {
        QueueSpec root = new FairQueues(top, keys).root();
        FairPlacement placement = new FairPlacement(keys, new QueueIndex(root, false));
        Map<String, Governed<Integer>> maxRunningByUser = new HashMap<>();
        List<PlacementRule> homes = new ArrayList<>();
        for (XmlElement user : top.all("user")) {
            String name = Elements.nameOf(user);
            Elements settings = settingsOf(user, Elements.USER);
            settings.find("maxRunningApps").flatMap(Field::limit).ifPresent(limit -> maxRunningByUser.put(name, limit));
            settings.find("defaultQueue").ifPresent(queue -> homes.add(placement.home(Subject.USER, name, queue)));
        }
        for (XmlElement group : top.all("group")) {
            settingsOf(group, Elements.GROUP)
                    .find("defaultQueue")
                    .ifPresent(queue -> homes.add(placement.home(Subject.GROUP, Elements.nameOf(group), queue)));
        }
        return new QueuePlan(
                root,
                placement.rules(top.all("queuePlacementPolicy"), homes),
                false,
                maxRunningByUser,
                top.find("userMaxAppsDefault").flatMap(Field::limit).orElse(Admission.ANY_NUMBER),
                tuning());
    }

    private Elements settingsOf(XmlElement who, Elements.Place place) {
        if (Elements.nameOf(who).isEmpty()) {
            problems.warning(
                    who.location(),
                    "this <%s> has no name, so it applies to nobody. Add name=\"...\".".formatted(who.name()));
        }
        return new Elements(place, " of " + who.name() + " " + Elements.nameOf(who), who.children(), problems);
    }

    private Tuning tuning() {
        SiteTuning site = new SiteTuning(keys);
        double minUtilization = keys.fraction(PREFIX + "preemption.cluster-utilization-threshold", 0.8);
        boolean byClock = keys.flag(PREFIX + "continuous-scheduling-enabled", false);
        return site.tuning(
                site.sizingByIncrement(),
                false,
                new Tuning.Locality(delay("node", byClock), delay("rack", byClock)),
                site.preempting(
                        keys.flag(PREFIX + "preemption", false), false, PREFIX + "waitTimeBeforeKill", minUtilization));
    }

    /** With continuous scheduling stock waits by the clock, and otherwise for a fraction of the nodes' heartbeats. */
    private Delay delay(String level, boolean byClock) {
        if (byClock) {
            int millis = keys.integer(PREFIX + "locality-delay-" + level + "-ms", 0);
            return new Delay(0, 0, Duration.ofMillis(Math.max(0, millis)));
        }
        double rounds = keys.global(PREFIX + "locality.threshold." + level, Form.DECIMAL, 0)
                .flatMap(Field::decimal)
                .orElse(0.0);
        // Stock takes a threshold above 1 for 1.
        return new Delay(0, Math.max(0, Math.min(1, rounds)), Duration.ZERO);
    }
}
