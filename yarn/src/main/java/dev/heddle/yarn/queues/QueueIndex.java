package dev.heddle.yarn.queues;

import dev.heddle.scheduler.queue.QueueSpec;
import dev.heddle.yarn.config.Spelling;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The declared queues by path, against which placement rules and stray keys are checked. */
final class QueueIndex {
    /** Past this many queues, the search for a likely spelling costs more than it is worth. */
    private static final int MAX_SEARCHED = 2_000;

    private final Map<String, QueueSpec> byPath = new LinkedHashMap<>();
    private final Map<String, List<String>> pathsByName = new HashMap<>();
    private final boolean shortNames;

    /** {@code shortNames} lets a path start at any queue whose name is unique. */
    QueueIndex(QueueSpec root, boolean shortNames) {
        this.shortNames = shortNames;
        add(root.name(), root);
    }

    private void add(String path, QueueSpec queue) {
        byPath.put(path, queue);
        pathsByName.computeIfAbsent(queue.name(), unused -> new ArrayList<>()).add(path);
        queue.children().forEach(child -> add(path + "." + child.name(), child));
    }

    Optional<QueueSpec> find(String path) {
        return Optional.ofNullable(byPath.get(path));
    }

    /** The longest start of a dotted text that is a declared queue's path, or nothing. */
    String declaredStartOf(String dotted) {
        String start = "";
        for (String part : dotted.split("\\.", -1)) {
            String longer = start.isEmpty() ? part : start + "." + part;
            if (!byPath.containsKey(longer)) {
                break;
            }
            start = longer;
        }
        return start;
    }

    /** " Did you mean ...?", or nothing. */
    String hint(String path) {
        List<String> namesakes = pathsByName.getOrDefault(QueueNames.lastOf(path), List.of());
        Optional<String> meant = namesakes.size() == 1 ? Optional.of(namesakes.get(0)) : Optional.empty();
        if (meant.isEmpty() && byPath.size() <= MAX_SEARCHED) {
            String parent = path.substring(0, path.lastIndexOf('.') + 1);
            List<String> siblings = byPath.keySet().stream()
                    .filter(each -> each.startsWith(parent))
                    .map(each -> each.substring(parent.length()))
                    .toList();
            meant = Spelling.nearest(QueueNames.lastOf(path), siblings).map(parent::concat);
        }
        return meant.map(other -> " Did you mean " + other + "?").orElse("");
    }

    /** Why no application could ever be placed in {@code target}, whose parts may be {@code %variables}. */
    Optional<String> objection(String target, boolean create) {
        List<String> parts = Arrays.asList(target.split("\\.", -1));
        if (parts.contains("")) {
            return Optional.of("a part of the path is empty. Remove the extra dot.");
        }
        List<String> fixed =
                parts.stream().takeWhile(part -> !part.startsWith("%")).toList();
        if (fixed.isEmpty()) {
            return Optional.empty();
        }
        String path = String.join(".", fixed);
        List<String> starts = pathsByName.getOrDefault(fixed.get(0), List.of());
        if (shortNames && !starts.isEmpty() && !fixed.get(0).equals(QueueNames.ROOT)) {
            if (starts.size() > 1) {
                return Optional.of(
                        "both %s and %s have that name. Write the full path.".formatted(starts.get(0), starts.get(1)));
            }
            path = starts.get(0) + path.substring(fixed.get(0).length());
        }
        return objection(QueueNames.fromRoot(path), fixed.size() < parts.size(), create);
    }

    private Optional<String> objection(String path, boolean needsChildren, boolean create) {
        QueueSpec queue = byPath.get(path);
        if (queue == null) {
            boolean canBeMade = create
                    && find(declaredStartOf(path)).map(QueueSpec::onDemand).isPresent();
            return canBeMade
                    ? Optional.empty()
                    : Optional.of("there is no queue %s, and none can be made there. Declare it.%s"
                            .formatted(path, hint(path)));
        }
        if (queue.isLeaf() != needsChildren) {
            return Optional.empty();
        }
        return Optional.of(
                needsChildren
                        ? path + " is a leaf, so no queue can be below it. Name a parent."
                        : path + " is a parent, and applications run only in leaves. Name one of its leaves.");
    }
}
