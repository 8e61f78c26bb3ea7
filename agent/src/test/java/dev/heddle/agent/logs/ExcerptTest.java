package dev.heddle.agent.logs;

import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.agent.disk.Layout;
import dev.heddle.agent.files.Account;
import dev.heddle.agent.files.DirectUserFiles;
import dev.heddle.agent.state.StateFolder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ExcerptTest {
    private static final ContainerId CONTAINER = ContainerId.fromString("container_1_0001_01_000001");

    @TempDir
    Path root;

    private String excerpt(Map<String, String> logs) throws IOException {
        Path folder = Files.createDirectories(Layout.containerLogs(root, CONTAINER));
        for (Map.Entry<String, String> log : logs.entrySet()) {
            Files.writeString(folder.resolve(log.getKey()), log.getValue());
        }
        try (StateFolder state = StateFolder.open(root.resolve("state"))) {
            LocalLogs local = new LocalLogs(
                    List.of(root), new DirectUserFiles(new Configuration(false)), new Cuts(state.shelf("cuts")));
            return Excerpt.of(local, Account.AGENT, CONTAINER).strip();
        }
    }

    @Test
    void aStackTraceIsFoundAmongChatterAndCutToItsCauses() throws IOException {
        String excerpt = excerpt(Map.of("stderr", "log4j:WARN No appenders\n", "prelaunch.err", "", "syslog", """
                10:00 INFO Starting
                10:01 ERROR Error starting the master
                java.lang.RuntimeException: no job
                \tat a.B.c(B.java:1)
                \tat a.B.d(B.java:2)
                \tat a.B.handleException(B.java:3)
                Caused by: java.io.FileNotFoundException: job.xml
                \tat a.C.open(C.java:9)
                10:02 INFO Exiting after a RuntimeException
                """));

        assertThat(excerpt).isEqualTo("""
                From syslog:
                  10:01 ERROR Error starting the master
                  java.lang.RuntimeException: no job
                  \tat a.B.c(B.java:1)
                  \tat a.B.d(B.java:2)
                  Caused by: java.io.FileNotFoundException: job.xml
                  \tat a.C.open(C.java:9)""");
    }

    @Test
    void aPythonTracebackIsQuotedFromItsStart() throws IOException {
        assertThat(excerpt(Map.of("stderr", """
                loading
                Traceback (most recent call last):
                  File "job.py", line 1, in <module>
                    1 / 0
                ZeroDivisionError: division by zero
                """)))
                .startsWith("From stderr:\n  Traceback")
                .endsWith("division by zero");
    }

    @Test
    void withNoSignOfTroubleTheEndOfStandardErrorIsQuoted() throws IOException {
        assertThat(excerpt(Map.of("stdout", "working\n", "stderr", "usage: job FILE\r\n")))
                .isEqualTo("From stderr:\n  usage: job FILE");
    }

    @Test
    void anExcerptIsShortAndSafeToPrint() throws IOException {
        String noisy = ("\u001b[31mERROR\u001b[0m \u0007" + "x".repeat(5000) + "\n" + " more\n".repeat(50)).repeat(100);

        assertThat(excerpt(Map.of("a.err", noisy, "b.err", noisy, "c", noisy, "d", noisy)))
                .contains("ERROR x")
                .doesNotContain("\u001b", "\u0007")
                .hasSizeLessThan(4096);
    }
}
