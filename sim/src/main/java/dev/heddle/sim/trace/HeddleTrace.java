package dev.heddle.sim.trace;

import dev.heddle.scheduler.resource.Resources;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Heddle's own format: one row for each group of like containers. */
final class HeddleTrace {
    static final Layout LAYOUT = new Layout(
            "A Heddle trace",
            List.of(
                    "job",
                    "queue",
                    "submit_seconds",
                    "containers",
                    "memory_mb",
                    "cores",
                    "run_seconds",
                    "stage",
                    "user",
                    "master_mb",
                    "gpus"),
            Set.of("queue", "stage", "user", "master_mb", "gpus"),
            true);

    private static final long MAX_MIB = 1L << 30;

    private HeddleTrace() {}

    static List<Job> read(Sheet sheet) {
        Map<String, JobParts> jobs = new HashMap<>();
        for (Row row : sheet.rows(LAYOUT)) {
            String user = row.has("user") ? row.text("user") : Job.ANONYMOUS;
            String queue = row.optionalText("queue");
            long masterMib = row.has("master_mb") ? row.whole("master_mb", 0, MAX_MIB) : 0;
            Resources master = masterMib == 0 ? Resources.NONE : Resources.ofMibAndCores(masterMib, 1);
            JobParts job = jobs.computeIfAbsent(row.id("job"), name -> new JobParts(name, user, queue, master));
            if (!job.isFor(user, queue, master)) {
                throw row.invalid(
                        "job",
                        "an earlier row gives this job another queue, user or master_mb. Make them agree, or rename one job.");
            }
            job.add(
                    row.has("stage") ? (int) row.whole("stage", 0, Integer.MAX_VALUE) : 0,
                    row.millis("submit_seconds"),
                    (int) row.whole("containers", 1, Trace.MAX_TASKS),
                    size(row),
                    row.millis("run_seconds"));
        }
        return jobs.values().stream().map(JobParts::toJob).toList();
    }

    private static Resources size(Row row) {
        long gpus = row.has("gpus") ? row.thousandths("gpus", Trace.MAX_CORES) : 0;
        if (gpus > Resources.WHOLE && gpus % Resources.WHOLE != 0) {
            throw row.invalid("gpus", "a container takes whole GPUs, or a share of one.");
        }
        return Resources.of(row.whole("memory_mb", 1, MAX_MIB), row.thousandths("cores", Trace.MAX_CORES), gpus);
    }
}
