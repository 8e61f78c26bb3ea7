package dev.heddle.sim.trace;

import dev.heddle.scheduler.resource.Resources;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A workload: jobs in the order of their submission, the first at time zero. */
public record Trace(Format format, List<Job> jobs) {
    /** In one row. */
    static final int MAX_TASKS = 1_000_000;

    static final int MAX_CORES = 100_000;

    public enum Format {
        HEDDLE,
        SWIM,
        ALIBABA
    }

    /** With no format, it is told from the columns. */
    public static Trace read(Path file, @Nullable Format format, Model model) throws IOException {
        Sheet sheet = Sheet.read(file);
        Format chosen = format != null ? format : formatOf(sheet);
        List<Job> jobs = switch (chosen) {
            case HEDDLE -> HeddleTrace.read(sheet);
            case SWIM -> SwimTrace.read(sheet, model);
            case ALIBABA -> AlibabaTrace.read(sheet, model);
        };
        long origin = jobs.stream().mapToLong(Job::submitMillis).min().orElse(0);
        return new Trace(
                chosen,
                jobs.stream()
                        .map(job -> job.shiftedBy(-origin))
                        .sorted(Comparator.comparingLong(Job::submitMillis)
                                .thenComparing(Job::name)
                                .thenComparing(Job::toString))
                        .toList());
    }

    /** How many containers it runs, masters apart. */
    public long tasks() {
        return jobs.stream().flatMap(Job::tasks).mapToLong(Job.Tasks::count).sum();
    }

    /** From the first submission to the last. */
    public double submissionHours() {
        return jobs.get(jobs.size() - 1).submitMillis() / 3.6e6;
    }

    /** The hours of such nodes that its containers fill, were no job ever to wait. */
    public double nodeHours(Resources node) {
        double nodeMillis = 0;
        for (Job job : jobs) {
            nodeMillis += job.master().dominantShareOf(node) * (double) job.leastMillis();
            nodeMillis += job.tasks()
                    .mapToDouble(tasks ->
                            tasks.size().dominantShareOf(node) * tasks.count() * (double) tasks.durationMillis())
                    .sum();
        }
        return nodeMillis / 3_600_000;
    }

    private static Format formatOf(Sheet sheet) {
        List<String> names = sheet.names();
        if (Stream.of("containers", "memory_mb", "cores", "run_seconds").anyMatch(names::contains)) {
            return Format.HEDDLE;
        }
        if (Stream.of("instances_num", "task_id", "cpu").anyMatch(names::contains)) {
            return Format.ALIBABA;
        }
        Sheet.Line row = sheet.firstRow();
        boolean namesAQueue = row.width() > 1 && !Sheet.isNumeric(row.cells().get(1));
        if (row.width() <= SwimTrace.LAYOUT.columns().size()) {
            return Format.SWIM;
        } else if (namesAQueue) {
            return Format.HEDDLE;
        } else if (row.width() == AlibabaTrace.LAYOUT.columns().size()) {
            return Format.ALIBABA;
        }
        throw sheet.refusal(
                row,
                "no known trace has these %d columns. %s %s %s"
                        .formatted(
                                row.width(),
                                HeddleTrace.LAYOUT.describe(),
                                SwimTrace.LAYOUT.describe(),
                                AlibabaTrace.LAYOUT.describe()));
    }
}
