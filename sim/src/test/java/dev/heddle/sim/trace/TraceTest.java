package dev.heddle.sim.trace;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.heddle.scheduler.resource.Resources;
import dev.heddle.sim.SimulationException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class TraceTest {
    private static final String CLEAN = """
            job,queue,submit_seconds,containers,memory_mb,cores,run_seconds,stage
            etl,batch,10,4,2048,0.5,30.5,0
            etl,batch,10,1,4096,2,60,1
            probe,adhoc,12.5,1,512,1,1,0
            """;

    @TempDir
    Path folder;

    private Trace read(String text) throws IOException {
        return Trace.read(Files.writeString(folder.resolve("trace.csv"), text), null, Model.DEFAULT);
    }

    @Test
    void rowsBecomeJobsWithStagesAndTheFirstIsAtTimeZero() throws IOException {
        List<Job> jobs = read(CLEAN).jobs();
        assertThat(jobs)
                .extracting(Job::name, Job::queue, Job::submitMillis)
                .containsExactly(tuple("etl", "batch", 0L), tuple("probe", "adhoc", 2500L));
        assertThat(jobs.get(0).stages())
                .containsExactly(
                        List.of(new Job.Tasks(4, Resources.of(2048, 500), 30_500, 0)),
                        List.of(new Job.Tasks(1, Resources.of(4096, 2000), 60_000, 0)));
    }

    static Stream<String> asPeopleSaveIt() {
        List<String> lines = CLEAN.lines().toList();
        return Stream.of(
                "\uFEFF" + CLEAN.replace("\n", "\r\n"),
                CLEAN.replace(',', '\t'),
                CLEAN.replace(',', ';').replace('.', ','),
                CLEAN.replace(",", ", ").replace("\n", "\n\n"),
                CLEAN.substring(CLEAN.indexOf('\n') + 1),
                CLEAN + ",,,,,,,\n",
                String.join("\n", lines.get(0).toUpperCase(Locale.ROOT), lines.get(3), lines.get(2), lines.get(1)));
    }

    @ParameterizedTest
    @MethodSource
    void asPeopleSaveIt(String text) throws IOException {
        assertThat(read(text)).isEqualTo(read(CLEAN));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "2048 | 2g | trace.csv:2: memory_mb is \"2g\": not a number",
                "12.5 | -1 | trace.csv:4: submit_seconds is \"-1\": out of range",
                "cores | cpus | trace.csv:1: the column \"cpus\" is unknown",
                "etl,batch,10,1 | etl,other,10,1 | trace.csv:3: job is \"etl\": an earlier row",
            })
    void aMistakeIsRefusedWithItsLine(String right, String wrong, String message) {
        assertThatThrownBy(() -> read(CLEAN.replace(right, wrong)))
                .isInstanceOf(SimulationException.class)
                .hasMessageContaining(message);
    }

    @Test
    void aSwimJobsBytesBecomeMapsAndReduces() throws IOException {
        long mib = 1 << 20;
        Job job = read("job0\t7\t7\t%d\t%d\t%d\n".formatted(300 * mib, 1000 * mib, 200 * mib))
                .jobs()
                .get(0);
        assertThat(job.tasks())
                .extracting(Job.Tasks::count, Job.Tasks::durationMillis)
                .containsExactly(tuple(3, 20_000L), tuple(1, 130_000L));
    }

    @Test
    void anAlibabaTasksMemoryIsAShareOfAMachine() throws IOException {
        Trace trace =
                read(",submit_time,duration,cpu,memory,job_id,task_id,instances_num,disk\n0,5,12.5,0.5,0.25,9,1,3,0\n");
        assertThat(trace.jobs().get(0).tasks())
                .containsExactly(new Job.Tasks(3, Resources.of(64 << 10, 500), 12_500, 0));
    }
}
