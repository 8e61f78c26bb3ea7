package dev.heddle.yarn.queues;

import dev.heddle.yarn.config.Spelling;
import dev.heddle.yarn.config.XmlElement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** The children of one element of the Fair file, checked against what may stand there. */
final class Elements {
    /** Names that the Fair scheduler once used and still reads. */
    private static final Map<String, String> SYNONYMS = Map.of(
            "pool", "queue",
            "schedulingMode", "schedulingPolicy",
            "defaultQueueSchedulingMode", "defaultQueueSchedulingPolicy");

    /** Hadoop 1's names, which stock ignores, and what to write today. */
    private static final Map<String, String> SUCCESSORS = Map.of(
            "minMaps", "minResources",
            "minReduces", "minResources",
            "maxMaps", "maxResources",
            "maxReduces", "maxResources",
            "maxRunningJobs", "maxRunningApps",
            "userMaxJobsDefault", "userMaxAppsDefault",
            "poolMaxJobsDefault", "queueMaxAppsDefault",
            "defaultPoolSchedulingMode", "defaultQueueSchedulingPolicy",
            "defaultSchedulingMode", "defaultQueueSchedulingPolicy");

    /** Where an element can stand, and the elements that are read there. */
    record Place(String description, List<String> names) {}

    static final Place TOP = new Place(
            "<allocations>",
            List.of(
                    "queue",
                    "user",
                    "group",
                    "queuePlacementPolicy",
                    "userMaxAppsDefault",
                    "queueMaxAppsDefault",
                    "queueMaxResourcesDefault",
                    "queueMaxAMShareDefault",
                    "defaultQueueSchedulingPolicy",
                    "defaultMinSharePreemptionTimeout",
                    "defaultFairSharePreemptionTimeout",
                    "fairSharePreemptionTimeout",
                    "defaultFairSharePreemptionThreshold"));
    static final Place QUEUE = new Place(
            "a <queue>",
            Stream.concat(
                            Care.FAIR.all().stream(),
                            Stream.of(
                                    "queue",
                                    "partition",
                                    "defaultPartition",
                                    "minResources",
                                    "maxResources",
                                    "maxChildResources",
                                    "maxContainerAllocation",
                                    "maxRunningApps",
                                    "maxAMShare",
                                    "weight",
                                    "schedulingPolicy",
                                    "aclSubmitApps",
                                    "aclAdministerApps",
                                    "minSharePreemptionTimeout",
                                    "fairSharePreemptionTimeout",
                                    "fairSharePreemptionThreshold",
                                    "allowPreemptionFrom"))
                    .toList());
    static final Place PARTITION =
            new Place("a <partition>", List.of("minResources", "maxResources", "maxAMShare", "weight"));
    static final Place USER = new Place("a <user>", List.of("maxRunningApps", "defaultQueue"));
    static final Place GROUP = new Place("a <group>", List.of("defaultQueue"));
    static final Place RULES = new Place("<queuePlacementPolicy>", List.of("rule"));

    private final String owner;
    private final Problems problems;
    private final Map<String, List<XmlElement>> byName = new HashMap<>();

    /** {@code owner} ends the name of each field: " of root.etl", or nothing at the top of the file. */
    Elements(Place place, String owner, List<XmlElement> children, Problems problems) {
        this.owner = owner;
        this.problems = problems;
        for (XmlElement child : children) {
            String name = SYNONYMS.getOrDefault(child.name(), child.name());
            byName.computeIfAbsent(name, unused -> new ArrayList<>()).add(child);
            if (!place.names().contains(name) && !problems.hasEnoughWarnings()) {
                problems.warning(
                        child.location(), "<%s>%s is ignored: %s".formatted(name, owner, whyIgnored(name, place)));
            }
        }
    }

    private static String whyIgnored(String name, Place place) {
        if (name.startsWith("reservation") || name.endsWith("Reservations")) {
            return "Heddle has no reservation system for booking resources ahead. Remove it.";
        }
        if (SUCCESSORS.containsKey(name)) {
            return "it is from Hadoop 1, and stock YARN ignores it too. Use <%s>.".formatted(SUCCESSORS.get(name));
        }
        if (name.equals("property")) {
            return "properties belong in yarn-site.xml. Move it there.";
        }
        return Stream.of(TOP, QUEUE, USER, RULES)
                .filter(other -> other.names().contains(name))
                .findFirst()
                .map(other -> "it is read only directly inside " + other.description() + ". Move it there.")
                .or(() -> Spelling.nearest(name, place.names())
                        .map(meant -> "there is no such element. Did you mean <" + meant + ">?"))
                .orElse("there is no such element. Remove it.");
    }

    List<XmlElement> all(String name) {
        return byName.getOrDefault(name, List.of());
    }

    /** The value of the last element of this name. */
    Optional<Field> find(String name) {
        Optional<Field> last = Optional.empty();
        for (XmlElement element : all(name)) {
            Field field = new Field(setting(name), element.text(), element.location(), problems);
            last.filter(earlier -> !earlier.text().equals(field.text()))
                    .ifPresent(earlier -> earlier.warning("line %d sets it again, and wins. Remove one of the two."
                            .formatted(field.location().line())));
            last = Optional.of(field);
        }
        return last;
    }

    /** What messages and reasons call an element here, whether or not it is written. */
    String setting(String name) {
        return "<" + name + ">" + owner;
    }

    static String nameOf(XmlElement element) {
        return Spelling.trim(element.attribute("name").orElse(""));
    }
}
