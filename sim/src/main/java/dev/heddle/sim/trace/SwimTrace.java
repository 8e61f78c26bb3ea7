package dev.heddle.sim.trace;

import dev.heddle.scheduler.resource.Resources;
import dev.heddle.sim.trace.Job.Tasks;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** The Statistical Workload Injector for MapReduce gives only each job's bytes. The {@link Model} turns them into tasks. */
final class SwimTrace {
    static final Layout LAYOUT = new Layout(
            "A SWIM trace",
            List.of("job", "submit_seconds", "gap_seconds", "input_bytes", "shuffle_bytes", "output_bytes"),
            Set.of("gap_seconds"),
            false);

    private static final long MIB = 1 << 20;
    private static final long MAX_BYTES = 1L << 53;

    private SwimTrace() {}

    static List<Job> read(Sheet sheet, Model model) {
        // The format has no header, so one that somebody added may call the columns anything.
        List<Row> rows = sheet.names().containsAll(LAYOUT.required()) ? sheet.rows(LAYOUT) : sheet.rowsByPlace(LAYOUT);
        return rows.stream().map(row -> job(row, model)).toList();
    }

    private static Job job(Row row, Model model) {
        long submitMillis = row.millis("submit_seconds");
        if (row.has("gap_seconds")) {
            row.millis("gap_seconds"); // Unused, but text here means that the columns are not the ones assumed.
        }
        long input = row.whole("input_bytes", 0, MAX_BYTES);
        long shuffle = row.whole("shuffle_bytes", 0, MAX_BYTES);
        long output = row.whole("output_bytes", 0, MAX_BYTES);
        List<List<Tasks>> stages = new ArrayList<>();
        stages.add(stage(Math.max(1, parts(input, model.mapInputMib(), model.maxMaps())), model.map(), input, model));
        if (shuffle > 0) {
            stages.add(stage(
                    parts(shuffle, model.reduceInputMib(), model.maxReduces()),
                    model.reduce(),
                    shuffle + output,
                    model));
        }
        return new Job(
                row.id("job"),
                Job.ANONYMOUS,
                "",
                submitMillis,
                model.master(),
                model.startUp().toMillis(),
                List.copyOf(stages));
    }

    private static int parts(long bytes, long mibEach, int most) {
        return (int) Math.min(most, (bytes + mibEach * MIB - 1) / (mibEach * MIB));
    }

    private static List<Tasks> stage(int count, Resources size, long bytes, Model model) {
        long workMillis = Math.round(1000.0 * bytes / count / (model.mibPerSecond() * MIB));
        return List.of(new Tasks(count, size, model.startUp().toMillis() + workMillis, 0));
    }
}
