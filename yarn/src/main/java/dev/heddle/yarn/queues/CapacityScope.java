package dev.heddle.yarn.queues;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The keys of one queue of a Capacity file, or of one template for queues made on demand.
 *
 * @param path with {@code *} for each level that is made on demand
 * @param prefixes where its keys are looked for, the most particular first
 */
record CapacityScope(Keys keys, String path, Origin origin, List<String> prefixes) {
    static final String FLEXIBLE = "auto-queue-creation-v2.";
    static final String LABELS = "accessible-node-labels";
    static final Pattern LABEL_KEY = Pattern.compile(LABELS + "\\.([^.]*)\\.(.*)");

    /** How a queue comes to be, which decides some of its defaults. */
    enum Origin {
        DECLARED,
        /** By {@code auto-create-child-queue}. */
        MANAGED,
        /** By {@code auto-queue-creation-v2}. */
        FLEXIBLE
    }

    static CapacityScope declared(Keys keys, String path) {
        return new CapacityScope(keys, path, Origin.DECLARED, List.of(CapacityFile.PREFIX + path + "."));
    }

    CapacityScope managedTemplate() {
        return new CapacityScope(keys, path + ".*", Origin.MANAGED, List.of(key("leaf-queue-template.")));
    }

    /**
     * The template of this {@code kind}, leaf or parent, and then the one for both. Each may also be written with
     * {@code *} for up to {@code wildcards} of the last levels of the path.
     */
    CapacityScope flexibleTemplate(String kind, int wildcards) {
        List<String> templates = new ArrayList<>();
        for (String template : List.of(kind + "-template.", "template.")) {
            String[] parts = path.split("\\.");
            for (int wild = 0; wild <= wildcards && wild < parts.length; wild++) {
                Arrays.fill(parts, parts.length - wild, parts.length, "*");
                templates.add(CapacityFile.PREFIX + String.join(".", parts) + "." + FLEXIBLE + template);
            }
        }
        return new CapacityScope(keys, path + ".*", Origin.FLEXIBLE, templates);
    }

    boolean isRoot() {
        return path.equals(QueueNames.ROOT);
    }

    /** A template's key that a more particular one overrides is still read, so that it is not called stray. */
    Optional<Field> find(String ending) {
        Optional<Field> first = Optional.empty();
        for (String prefix : prefixes) {
            Optional<Field> found = keys.find(prefix + ending);
            first = first.or(() -> found);
        }
        return first;
    }

    /** The queue's own key, or else the scheduler's key of the same ending. */
    Optional<Field> findOrGlobal(String ending) {
        Optional<Field> global = keys.find(CapacityFile.PREFIX + ending);
        return find(ending).or(() -> global);
    }

    boolean flag(String ending, boolean fallback) {
        return find(ending).map(field -> field.flag(fallback)).orElse(fallback);
    }

    /** The key to set, for a setting that this queue may not have yet. */
    String key(String ending) {
        return prefixes.get(0) + ending;
    }

    SortedSet<String> endingsOf(String start) {
        SortedSet<String> endings = new TreeSet<>();
        prefixes.forEach(prefix -> endings.addAll(keys.endingsOf(prefix + start)));
        return endings;
    }

    /** The labels for which this queue has keys. */
    SortedSet<String> configuredLabels() {
        SortedSet<String> labels = new TreeSet<>();
        for (String ending : endingsOf(LABELS + ".")) {
            if (ending.indexOf('.') > 0) {
                labels.add(ending.substring(0, ending.indexOf('.')));
            }
        }
        return labels;
    }

    /** The labels for which this queue, or any below it, has keys. */
    SortedSet<String> labelsInSubtree() {
        SortedSet<String> labels = new TreeSet<>();
        for (String ending : endingsOf("")) {
            Matcher key = LABEL_KEY.matcher(ending);
            if (key.find()) {
                labels.add(key.group(1));
            }
        }
        return labels;
    }

    static String inPartition(String label, String ending) {
        return label.isEmpty() ? ending : LABELS + "." + label + "." + ending;
    }
}
