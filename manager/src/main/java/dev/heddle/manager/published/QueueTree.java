package dev.heddle.manager.published;

import dev.heddle.scheduler.view.QueueStatus;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The queues at one moment. Any thread may call it; the first reader, not the writer, pays for the index. */
public final class QueueTree {
    private final QueueStatus root;
    private volatile @Nullable Map<String, QueueStatus> byPath;

    QueueTree(QueueStatus root) {
        this.root = root;
    }

    public QueueStatus root() {
        return root;
    }

    public Optional<QueueStatus> at(String path) {
        Map<String, QueueStatus> index = byPath;
        if (index == null) {
            index = root.flattened().collect(Collectors.toMap(QueueStatus::path, queue -> queue));
            byPath = index;
        }
        return Optional.ofNullable(index.get(path));
    }

    /** By its path, with or without the root, or by the end of its path if only one queue has that. */
    public Optional<QueueStatus> named(String name) {
        return at(name).or(() -> at("root." + name)).or(() -> {
            List<QueueStatus> matches = root.flattened()
                    .filter(queue -> queue.path().endsWith("." + name))
                    .limit(2)
                    .toList();
            return matches.size() == 1 ? Optional.of(matches.get(0)) : Optional.empty();
        });
    }

    public Optional<QueueStatus> parentOf(String path) {
        return at(above(path));
    }

    /** Those of the queue and its ancestors that exist. */
    public Stream<QueueStatus> lineage(String path) {
        return Stream.iterate(path, each -> !each.isEmpty(), QueueTree::above).flatMap(each -> at(each).stream());
    }

    public static boolean isWithin(String path, String ancestor) {
        return path.startsWith(ancestor)
                && (path.length() == ancestor.length() || path.charAt(ancestor.length()) == '.');
    }

    /** Empty for the root. */
    private static String above(String path) {
        return path.substring(0, Math.max(0, path.lastIndexOf('.')));
    }
}
