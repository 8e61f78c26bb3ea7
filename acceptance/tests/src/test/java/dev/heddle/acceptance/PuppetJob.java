package dev.heddle.acceptance;

import static dev.heddle.acceptance.TestCluster.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.api.ContainerView;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.stream.Stream;

/**
 * A streaming word count of one reducer, whose tasks note each of their runs and do as a test tells them. Tasks have
 * MapReduce's names, such as {@code m_000001} and {@code r_000000}.
 */
final class PuppetJob {
    static final String FIRST_MAP = "m_000000";
    static final String SECOND_MAP = "m_000001";
    static final String THIRD_MAP = "m_000002";
    static final String REDUCER = "r_000000";

    private static final String SCRIPT = """
            #!/bin/bash
            control=${0%/*}
            attempt=${mapreduce_task_attempt_id#attempt_*_*_}
            task=${attempt%_*}
            echo "$task $CONTAINER_ID $NM_HOST:$NM_PORT" >>"$control/runs"
            [[ ! -e $control/$attempt.order ]] || . "$control/$attempt.order"
            while [[ -e $control/$task.hold ]] && ((SECONDS < 600)); do sleep 0.1; done
            case $1 in
              map) exec tr ' ' '\\n' ;;
              reduce) exec awk '{ n[$1]++ } END { for (word in n) print word "\\t" n[word] }' ;;
            esac
            """;

    /** The reducer fetches nothing until the last map has ended, and no task runs twice unless it has to. */
    private static final List<String> SETTINGS = List.of(
            "mapreduce.job.maps=1",
            "mapreduce.job.reduces=1",
            "mapreduce.job.reduce.slowstart.completedmaps=1",
            "mapreduce.map.speculative=false",
            "mapreduce.reduce.speculative=false",
            "mapreduce.map.memory.mb=512",
            "mapreduce.reduce.memory.mb=512",
            "yarn.app.mapreduce.am.resource.mb=1024");

    /** One start of a task's script. */
    record Run(String task, String container, String node) {}

    private final TestCluster cluster;
    private final WordCountJob words;
    private final Path control;
    private Program client;
    private String id;

    PuppetJob(TestCluster cluster, int maps) throws IOException {
        this.cluster = cluster;
        this.words = new WordCountJob(cluster, maps);
        this.control = Files.createTempDirectory(cluster.folder(), "puppet");
        Files.createFile(control.resolve("runs"));
    }

    /** Has the task's first attempt run these shell commands before its work. */
    PuppetJob order(String task, String commands) throws IOException {
        Files.writeString(control.resolve(task + "_0.order"), commands);
        return this;
    }

    /** Makes every attempt of the task wait before its work. */
    PuppetJob hold(String task) throws IOException {
        Files.createFile(control.resolve(task + ".hold"));
        return this;
    }

    void release(String task) throws IOException {
        Files.delete(control.resolve(task + ".hold"));
    }

    /** Returns once the job is submitted. Each setting is {@code key=value}. */
    PuppetJob start(String... settings) throws IOException {
        Path script = Files.writeString(control.resolve("task"), SCRIPT);
        Files.setPosixFilePermissions(script, PosixFilePermissions.fromString("rwx------"));
        client = words.startStreaming(
                script, Stream.concat(SETTINGS.stream(), Stream.of(settings)).toList());
        id = WordCountJob.applicationOf(client);
        return this;
    }

    String id() {
        return id;
    }

    List<Run> runs(String task) throws IOException {
        return Files.readAllLines(control.resolve("runs")).stream()
                .map(line -> line.split(" "))
                .map(fields -> new Run(fields[0], fields[1], fields[2]))
                .filter(run -> run.task().equals(task))
                .toList();
    }

    /** The task's first run, once it has begun. */
    Run awaitStart(String task) {
        return eventually().until(() -> runs(task), runs -> !runs.isEmpty()).get(0);
    }

    /** The container of the task's first run, once the manager knows that it has ended. */
    ContainerView awaitEnd(String task) {
        String container = awaitStart(task).container();
        return eventually()
                .until(() -> cluster.container(id, container), view -> view.state() == ContainerView.State.ENDED);
    }

    /** The processes that are left of the task's first run. */
    List<String> survivors(String task) {
        String container = awaitStart(task).container();
        // The link to a working folder that has been deleted says so after its name.
        return Program.survivors(
                work -> work.startsWith(cluster.folder()) && work.toString().contains(container));
    }

    /** Expects the client to see the job through, and the counts to be right. */
    void assertSucceeds() throws IOException, InterruptedException {
        client.succeeds();
        cluster.assertSucceeds(id);
        words.assertCountsAreRight();
    }

    void assertRanOnce(String... tasks) throws IOException {
        for (String task : tasks) {
            assertThat(runs(task)).as("the runs of " + task).hasSize(1);
        }
    }

    /** What MapReduce's client printed, with the job's counters at its end. */
    String report() {
        return client.err();
    }
}
