package dev.heddle.yarn.queues;

import dev.heddle.scheduler.queue.QueuePlan;
import dev.heddle.scheduler.queue.QueueSpec;
import dev.heddle.yarn.config.Location;
import dev.heddle.yarn.config.Problem;
import dev.heddle.yarn.config.Settings;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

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

    /** A warning if the site has switched access lists on, and these queues let everybody past them. */
    public Optional<Problem> exposure(QueueSource source, Settings site) {
        return site.hadoop().getBoolean("yarn.acl.enable", false)
                        && plan.root().admission().administer().everyone()
                ? Optional.of(
                        Problem.warning(
                                Location.of(site.dir().resolve(source.file())),
                                "everybody administers the root queue, and so may view and kill every job although yarn.acl.enable is set. Give root an administer list that names them, or a single space."))
                : Optional.empty();
    }
}
