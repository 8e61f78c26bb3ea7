package dev.heddle.sim.trace;

import dev.heddle.scheduler.resource.Resources;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** An extract of Alibaba's batch trace: one row for each task, with no dependencies, queues or masters. */
final class AlibabaTrace {
    static final Layout LAYOUT = new Layout(
            "An Alibaba batch trace",
            List.of("index", "submit_time", "duration", "cpu", "memory", "job_id", "task_id", "instances_num", "disk"),
            Set.of("index", "task_id", "disk"),
            false);

    private AlibabaTrace() {}

    static List<Job> read(Sheet sheet, Model model) {
        Map<String, JobParts> jobs = new HashMap<>();
        for (Row row : sheet.rows(LAYOUT)) {
            long submitMillis = row.millis("submit_time");
            long durationMillis = row.millis("duration");
            long milliCores = row.thousandths("cpu", Trace.MAX_CORES);
            Resources size =
                    Resources.of((long) Math.ceil(row.number("memory", 0, 1) * model.machineMib()), milliCores);
            jobs.computeIfAbsent(row.id("job_id"), name -> new JobParts(name, Job.ANONYMOUS, "", Resources.NONE))
                    .add(0, submitMillis, (int) row.whole("instances_num", 1, Trace.MAX_TASKS), size, durationMillis);
        }
        return jobs.values().stream().map(JobParts::toJob).toList();
    }
}
