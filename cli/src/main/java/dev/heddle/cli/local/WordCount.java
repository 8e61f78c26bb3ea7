package dev.heddle.cli.local;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.heddle.api.ApplicationFilter;
import dev.heddle.api.ApplicationView;
import dev.heddle.api.PageRequest;
import dev.heddle.cli.shell.Cleanup;
import dev.heddle.cli.shell.Failure;
import dev.heddle.cli.shell.Installation;
import dev.heddle.cli.shell.Terminal;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Hadoop's own word count, submitted by Hadoop's own client from the {@code hadoop/} class path. */
public final class WordCount {
    private static final Pattern PROGRESS = Pattern.compile("map \\d+% reduce \\d+%");
    private static final int LINES_QUOTED = 10;
    private static final Comparator<Word> RANK =
            Comparator.comparingLong(Word::count).reversed().thenComparing(Word::text);

    /** These processes live for seconds, which is too short to repay the optimising compiler. */
    private static final String QUICK_JVM = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:-UsePerfData";

    /** A word, and how often it occurs. */
    public record Word(String text, long count) {}

    private final LocalCluster cluster;
    private final Path scratch;

    public WordCount(LocalCluster cluster, Path scratch) {
        this.cluster = cluster;
        this.scratch = scratch;
    }

    /** Shows the job's progress, and returns the most frequent words. */
    public List<Word> run(Path input, int most, Cleanup cleanup) throws IOException, InterruptedException {
        Path output = scratch.resolve("counts");
        Process client = cleanup.open(
                        () -> Child.start(new ProcessBuilder(command(input, output)).directory(scratch.toFile())))
                .process();
        Deque<String> lastLines = new ArrayDeque<>();
        try (BufferedReader log = client.inputReader(UTF_8)) {
            for (String line = log.readLine(); line != null; line = log.readLine()) {
                Matcher progress = PROGRESS.matcher(line);
                if (progress.find()) {
                    Terminal.ERR.println("  " + progress.group());
                }
                lastLines.add(line);
                if (lastLines.size() > LINES_QUOTED) {
                    lastLines.remove();
                }
            }
        }
        if (client.waitFor() != 0) {
            throw new Failure("The job failed:\n" + diagnostics().orElse(String.join("\n", lastLines)));
        }
        return top(output.resolve("part-r-00000"), most);
    }

    private List<String> command(Path input, Path output) {
        List<String> command = new ArrayList<>(
                List.of(Path.of(System.getProperty("java.home"), "bin", "java").toString()));
        command.addAll(List.of(QUICK_JVM.split(" ")));
        command.addAll(List.of(
                "-Djava.io.tmpdir=" + scratch,
                "-Dlog4j.configuration=client-log4j.properties",
                "-cp",
                cluster.conf() + ":" + Installation.hadoopJars(),
                "org.apache.hadoop.examples.WordCount",
                "-Dmapreduce.client.progressmonitor.pollinterval=200",
                "-Dmapreduce.job.reduce.slowstart.completedmaps=1",
                "-Dyarn.app.mapreduce.am.scheduler.heartbeat.interval-ms=100",
                "-Dyarn.app.mapreduce.am.command-opts=-Xmx512m " + QUICK_JVM,
                "-Dmapreduce.map.java.opts=" + QUICK_JVM,
                "-Dmapreduce.reduce.java.opts=" + QUICK_JVM,
                input.toString(),
                output.toString()));
        return command;
    }

    private Optional<String> diagnostics() {
        return cluster.operations().applications(ApplicationFilter.ALL, new PageRequest(null, 1)).items().stream()
                .map(ApplicationView::diagnostics)
                .filter(text -> !text.isBlank())
                .findFirst();
    }

    private static List<Word> top(Path counts, int most) throws IOException {
        TreeSet<Word> top = new TreeSet<>(RANK);
        // Unlike Files.lines, this reader does not fail on bytes that are not UTF-8.
        try (BufferedReader lines = new BufferedReader(new InputStreamReader(Files.newInputStream(counts), UTF_8))) {
            for (String line = lines.readLine(); line != null; line = lines.readLine()) {
                int tab = line.lastIndexOf('\t');
                top.add(new Word(line.substring(0, tab), Long.parseLong(line.substring(tab + 1))));
                if (top.size() > most) {
                    top.pollLast();
                }
            }
        }
        return List.copyOf(top);
    }
}
