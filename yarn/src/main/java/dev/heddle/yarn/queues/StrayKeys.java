package dev.heddle.yarn.queues;

import dev.heddle.yarn.config.Location;
import dev.heddle.yarn.config.Problem;
import dev.heddle.yarn.config.Property;
import dev.heddle.yarn.config.Settings;
import dev.heddle.yarn.config.Spelling;
import dev.heddle.yarn.config.XmlElement;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Explains each key of a Capacity file that compiling it did not read. */
final class StrayKeys {
    private static final List<String> LEAF_KEYS = List.of(
            "minimum-user-limit-percent",
            "user-limit-factor",
            "maximum-applications",
            CapacityShares.MASTERS,
            "default-application-priority");

    private static final List<String> QUEUE_KEYS = Stream.of(
                    LEAF_KEYS,
                    Care.CAPACITY.all(),
                    List.of(
                            "queues",
                            "capacity",
                            "maximum-capacity",
                            "state",
                            "priority",
                            "ordering-policy",
                            "acl_submit_applications",
                            "acl_administer_queue",
                            "accessible-node-labels",
                            "default-node-label-expression",
                            "maximum-allocation",
                            "maximum-allocation-mb",
                            "maximum-allocation-vcores",
                            "max-parallel-apps",
                            "maximum-application-lifetime",
                            "default-application-lifetime",
                            "disable_preemption",
                            "intra-queue-preemption.disable_preemption",
                            "allow-zero-capacity-sum",
                            "auto-create-child-queue.enabled",
                            "auto-create-child-queue.max-queues",
                            "auto-queue-creation-v2.enabled",
                            "auto-queue-creation-v2.max-queues",
                            "auto-queue-creation-v2.maximum-queue-depth"))
            .flatMap(List::stream)
            .toList();

    private static final List<String> SCHEDULER_KEYS = List.of(
            "maximum-applications",
            CapacityShares.MASTERS,
            "global-queue-max-application",
            "resource-calculator",
            "node-locality-delay",
            "rack-locality-additional-delay",
            "minimum-user-limit-percent",
            "user-limit-factor",
            "max-parallel-apps",
            "user.max-parallel-apps",
            "queue-mappings",
            "queue-mappings-override.enable",
            "mapping-rule-format",
            "mapping-rule-json",
            "mapping-rule-json-file",
            "legacy-queue-mode.enabled");

    /** Values that say what Heddle does anyway. Most stand in the file that ships with Hadoop. */
    private static final Map<String, String> HARMLESS = Map.of(
            "acl_application_max_priority", "*",
            "workflow-priority-mappings-override.enable", "false",
            "application.fail-fast", "false",
            "ordering-policy.fair.enable-size-based-weight", "false",
            "reservable", "false");

    private static final Pattern TEMPLATE_KEY = Pattern.compile(
            "(?:\\*\\.)*(?:leaf-queue-template|auto-queue-creation-v2\\.(?:leaf-|parent-)?template)\\.(.*)");

    private final Settings settings;
    private final Keys keys;
    private final QueueIndex queues;

    StrayKeys(Settings settings, Keys keys, QueueIndex queues) {
        this.settings = settings;
        this.keys = keys;
        this.queues = queues;
    }

    /** Hadoop passes over a {@code <property>} whose tags are misspelt, and so over the setting in it. */
    static void reportUnreadable(XmlElement element, Problems problems) {
        if (element.name().equals("property")) {
            for (String part : List.of("name", "value")) {
                if (element.child(part).isEmpty() && element.attribute(part).isEmpty()) {
                    problems.warning(
                            element.location(),
                            "this <property> has no <" + part + ">, and is ignored. Add one, or remove it.");
                }
            }
        } else if (element.child("name").isPresent()) {
            problems.warning(
                    element.location(),
                    "the setting in <%s> is ignored. Put it in a <property>.".formatted(element.name()));
        }
        element.children().forEach(child -> reportUnreadable(child, problems));
    }

    /** {@code written} is the file's own properties. Capacity keys in the site's other files are explained too. */
    void report(List<Property> written) {
        reportRepeats(written);
        Set<String> candidates =
                new LinkedHashSet<>(written.stream().map(Property::key).toList());
        candidates.addAll(settings.keysUnder(CapacityFile.PREFIX));
        for (String key :
                candidates.stream().filter(key -> !settings.isHonoured(key)).toList()) {
            if (keys.problems().hasEnoughWarnings()) {
                return;
            }
            keys.find(key)
                    .filter(field -> HARMLESS.entrySet().stream()
                            .noneMatch(harmless -> key.endsWith("." + harmless.getKey())
                                    && field.text().equals(harmless.getValue())))
                    .ifPresent(field -> keys.problems().warning(field.location(), key + " is ignored: " + why(key)));
        }
    }

    private void reportRepeats(List<Property> written) {
        Map<String, Property> inForce = new HashMap<>();
        for (Property property : written) {
            Property earlier = inForce.get(property.key());
            if (earlier != null && !Spelling.trim(earlier.value()).equals(Spelling.trim(property.value()))) {
                Location loser = (earlier.isFinal() ? property : earlier).location();
                Property winner = earlier.isFinal() ? earlier : property;
                keys.problems()
                        .warning(
                                loser,
                                "%s is set twice, and %s on line %d wins. Remove one of the two."
                                        .formatted(
                                                property.key(),
                                                Problem.quote(winner.value()),
                                                winner.location().line()));
            }
            if (earlier == null || !earlier.isFinal()) {
                inForce.put(property.key(), property);
            }
        }
    }

    private String why(String key) {
        if (!key.startsWith(CapacityFile.PREFIX)) {
            String start = key.substring(0, Math.min(key.length(), CapacityFile.PREFIX.length()));
            return Spelling.nearest(start, List.of(CapacityFile.PREFIX)).isPresent()
                    ? "its start is misspelt. Write " + CapacityFile.PREFIX
                    : "Heddle does not read it from this file. Move it to yarn-site.xml, or remove it.";
        }
        String rest = key.substring(CapacityFile.PREFIX.length());
        String path = queues.declaredStartOf(rest);
        if (!path.isEmpty() && path.length() < rest.length()) {
            return whyInQueue(path, rest.substring(path.length() + 1));
        }
        if (SCHEDULER_KEYS.contains(rest)) {
            return rest.contains("mapping")
                    ? "mapping-rule-format chooses another form of mappings. Keep one form."
                    : "no queue takes its value from here. Remove it.";
        }
        if (rest.startsWith("per-node-heartbeat.") || rest.startsWith("schedule-asynchronously.")) {
            return "Heddle schedules when work arrives, not on heartbeats. Remove it.";
        }
        if (QUEUE_KEYS.contains(rest)) {
            return "it names no queue. Put the queue's path, such as root.default, before " + rest + ".";
        }
        return Spelling.nearest(rest, SCHEDULER_KEYS)
                .map(meant -> noSuchSetting(CapacityFile.PREFIX + meant))
                .or(() -> undeclaredQueue("", rest))
                .orElse(unsupported());
    }

    private String whyInQueue(String path, String ending) {
        Matcher template = TEMPLATE_KEY.matcher(ending);
        if (template.matches() && QUEUE_KEYS.contains(template.group(1))) {
            return "no queue is made from this template. Turn on the matching kind of queue creation in " + path + ".";
        }
        Matcher label = CapacityScope.LABEL_KEY.matcher(ending);
        if (label.matches() && label.group(1).isEmpty()) {
            return "its label is empty, and stock YARN ignores it too. For nodes with no label, set %s%s.%s."
                    .formatted(CapacityFile.PREFIX, path, label.group(2));
        }
        String setting = template.matches() ? template.group(1) : label.matches() ? label.group(2) : ending;
        if (QUEUE_KEYS.contains(setting)) {
            return LEAF_KEYS.contains(setting) && !label.matches()
                    ? "it applies only to leaves, and is not inherited. Set it on the leaves of " + path + "."
                    : "it does not apply to " + path
                            + " as the queue is set up, and stock YARN ignores it too. Remove it.";
        }
        if (setting.startsWith("acl_") && (setting.endsWith("_jobs") || setting.endsWith("_job"))) {
            return "it is from Hadoop 1, and stock YARN ignores it too. Use acl_submit_applications or acl_administer_queue.";
        }
        String start = CapacityFile.PREFIX + path + "." + ending.substring(0, ending.length() - setting.length());
        return undeclaredQueue(path + ".", ending)
                .or(() -> Spelling.nearest(setting, QUEUE_KEYS).map(meant -> noSuchSetting(start + meant)))
                .orElse(unsupported());
    }

    /** For a key that ends in a real setting, after what can only be a queue's name. */
    private Optional<String> undeclaredQueue(String parent, String ending) {
        String withoutLabel = CapacityScope.LABEL_KEY.matcher(ending).replaceFirst("$2");
        return QUEUE_KEYS.stream()
                .filter(setting -> withoutLabel.endsWith("." + setting))
                .map(setting -> parent + withoutLabel.substring(0, withoutLabel.length() - setting.length() - 1))
                .findFirst()
                .map(path -> "there is no queue %s. Add it to its parent's queues, or remove the key.%s"
                        .formatted(path, queues.hint(path)));
    }

    private static String noSuchSetting(String meant) {
        return "there is no such setting. Did you mean " + meant + "?";
    }

    private static String unsupported() {
        return "Heddle has no such setting. Remove it unless a stock ResourceManager shares this file.";
    }
}
