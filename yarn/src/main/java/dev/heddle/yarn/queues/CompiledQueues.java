package dev.heddle.yarn.queues;

import dev.heddle.scheduler.queue.QueuePlan;
import dev.heddle.scheduler.queue.QueueSpec;
import dev.heddle.yarn.config.Problem;
import java.util.ArrayList;
import java.util.List;

/** An accepted queue file: the plan, and a warning for each setting that the plan does not carry as written. */
public record CompiledQueues(QueuePlan plan, List<Problem> warnings) {
    public CompiledQueues {
        warnings = List.copyOf(warnings);
    }

    /** The full path of every declared queue, each parent before its children. */
    public List<String> paths() {
        List<String> paths = new ArrayList<>();
        collect(plan.root().name(), plan.root(), paths);
        return paths;
    }

    private static void collect(String path, QueueSpec queue, List<String> paths) {
        paths.add(path);
        queue.children().forEach(child -> collect(path + "." + child.name(), child, paths));
    }
}
