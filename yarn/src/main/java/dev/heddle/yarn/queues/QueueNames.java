package dev.heddle.yarn.queues;

import dev.heddle.scheduler.queue.QueuePlan;
import dev.heddle.yarn.config.Location;
import dev.heddle.yarn.config.Problem;

/** Admits the queues of one file: their names, their depth and their number. */
final class QueueNames {
    static final String ROOT = "root";
    static final int MAX_LENGTH = 255;

    private final Problems problems;
    private int count = 1;

    QueueNames(Problems problems) {
        this.problems = problems;
    }

    /** Whether {@code parent} may have a child of this name. If not, the reason is recorded. */
    boolean admit(String parent, String name, Location location) {
        if (++count > QueuePlan.MAX_QUEUES) {
            throw problems.fatal(
                    location,
                    "the file is over the limit of %d queues. Let the rarely used ones be made on demand."
                            .formatted(QueuePlan.MAX_QUEUES));
        }
        String objection = objection(parent, name);
        if (!objection.isEmpty()) {
            problems.error(location, "queue %s in %s %s".formatted(Problem.quote(name), parent, objection));
        }
        return objection.isEmpty();
    }

    private static String objection(String parent, String name) {
        if (name.isEmpty()) {
            return "has no name. Give it one.";
        }
        if (name.contains(".")) {
            return "has a dot in its name. Dots separate levels: rename it, or declare each level in its parent.";
        }
        if (name.length() > MAX_LENGTH) {
            return "has a name over the limit of " + MAX_LENGTH + " characters. Shorten it.";
        }
        if (name.chars().anyMatch(c -> Character.isISOControl(c) || c == '\uFFFD')) {
            return "has a name that is not plain text. Type it again, and save the file as UTF-8.";
        }
        return levelsBelow(parent) == 0
                ? "is past the limit of " + QueuePlan.MAX_DEPTH + " levels. Move it nearer to the root."
                : "";
    }

    /** How many more levels fit below this path. */
    static int levelsBelow(String path) {
        return QueuePlan.MAX_DEPTH
                - 1
                - (int) path.chars().filter(c -> c == '.').count();
    }

    static String lastOf(String path) {
        return path.substring(path.lastIndexOf('.') + 1);
    }

    static String fromRoot(String path) {
        return path.equals(ROOT) || path.startsWith(ROOT + ".") ? path : ROOT + "." + path;
    }
}
