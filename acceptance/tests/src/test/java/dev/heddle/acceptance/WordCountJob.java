package dev.heddle.acceptance;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.LocatedFileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RemoteIterator;
import org.apache.hadoop.streaming.HadoopStreaming;
import org.apache.hadoop.util.ClassUtil;

/** Random text on a cluster's file system, each engine's way of counting its words, and the right answer. */
final class WordCountJob {
    private static final String APPLICATION_ID = "application_\\d+_\\d+";
    private static final int WORDS_PER_FILE = 20_000;

    private final TestCluster cluster;
    private final FileSystem files;
    private final Path input;
    private final Path output;
    private final Map<String, Integer> counts = new HashMap<>();

    WordCountJob(TestCluster cluster, int inputFiles) throws IOException {
        this.cluster = cluster;
        this.files = FileSystem.get(cluster.hadoop());
        Path folder = files.makeQualified(new Path(cluster.folder() + "/job-" + UUID.randomUUID()));
        this.input = new Path(folder, "in");
        this.output = new Path(folder, "out");
        Random random = new Random(inputFiles);
        for (int file = 0; file < inputFiles; file++) {
            try (PrintStream text = new PrintStream(files.create(new Path(input, file + ".txt")), false, UTF_8)) {
                for (int i = 1; i <= WORDS_PER_FILE; i++) {
                    String word = Integer.toString(random.nextInt(1 + random.nextInt(2_000)), Character.MAX_RADIX);
                    counts.merge(word, 1, Integer::sum);
                    text.print(word + (i % 8 == 0 ? "\n" : " "));
                }
            }
        }
    }

    /** Each setting is {@code key=value}, and wins over those made here. */
    Program startMapReduce(String... settings) throws IOException {
        return startMapReduce("org.apache.hadoop.examples.WordCount", List.of(settings), List.of(input, output));
    }

    /** MapReduce again, around a script that is run as {@code script map} and {@code script reduce}. */
    Program startStreaming(java.nio.file.Path script, List<String> settings) throws IOException {
        return startMapReduce(
                HadoopStreaming.class.getName(),
                settings,
                List.of(
                        "-input",
                        input,
                        "-output",
                        output,
                        "-mapper",
                        script + " map",
                        "-reducer",
                        script + " reduce"));
    }

    private Program startMapReduce(String main, List<String> settings, List<?> arguments) throws IOException {
        List<Object> line = new ArrayList<>(List.of(
                main,
                "-Dmapreduce.job.reduces=2",
                "-Dyarn.app.mapreduce.am.command-opts=" + Checkout.QUICK_JVM,
                "-Dmapreduce.map.java.opts=" + Checkout.QUICK_JVM,
                "-Dmapreduce.reduce.java.opts=" + Checkout.QUICK_JVM));
        settings.forEach(setting -> line.add("-D" + setting));
        line.addAll(arguments);
        List<?> classPath = List.of(Checkout.HADOOP_JARS, ClassUtil.findContainingJar(HadoopStreaming.class));
        return cluster.client("mapreduce", Map.of(), classPath, line.toArray());
    }

    /** Each setting is {@code key=value}. */
    Program startSpark(String... settings) throws IOException {
        String jars = Checkout.libraries("spark").resolve("*").toString();
        List<Object> line = new ArrayList<>(List.of(
                "org.apache.spark.deploy.SparkSubmit",
                "--master",
                "yarn",
                "--deploy-mode",
                "cluster",
                "--conf",
                "spark.executor.instances=2",
                "--conf",
                "spark.yarn.jars=local:" + jars,
                "--conf",
                "spark.yarn.appMasterEnv.SPARK_LOCAL_IP=127.0.0.1",
                "--conf",
                "spark.executorEnv.SPARK_LOCAL_IP=127.0.0.1",
                "--conf",
                "spark.driver.extraJavaOptions=" + Checkout.QUICK_JVM,
                "--conf",
                "spark.executor.extraJavaOptions=" + Checkout.QUICK_JVM,
                "--class",
                "dev.heddle.acceptance.spark.SparkWordCount"));
        Stream.of(settings).forEach(setting -> line.addAll(List.of("--conf", setting)));
        line.addAll(List.of(Checkout.jar("spark"), input, output));
        return cluster.client("spark", Map.of("SPARK_LOCAL_IP", "127.0.0.1"), List.of(jars), line.toArray());
    }

    /** This client leaves as soon as the master runs. Each setting is {@code key=value}. */
    Program startFlink(String... settings) throws IOException {
        java.nio.file.Path conf = Files.createTempDirectory(cluster.folder(), "flink");
        Files.writeString(conf.resolve("config.yaml"), """
                env.java.opts.all: %s --add-opens=java.base/java.util=ALL-UNNAMED --add-opens=java.base/java.lang=ALL-UNNAMED
                parallelism.default: 2
                rest.bind-address: 127.0.0.1
                jobmanager: {bind-host: 127.0.0.1, memory.process.size: 1g}
                taskmanager: {bind-host: 127.0.0.1, host: 127.0.0.1, memory.process.size: 1g}
                """.formatted(Checkout.QUICK_JVM));
        List<Object> line =
                new ArrayList<>(List.of("org.apache.flink.client.cli.CliFrontend", "run", "-t", "yarn-application"));
        Stream.of(settings).forEach(setting -> line.add("-D" + setting));
        line.addAll(List.of("-c", "dev.heddle.acceptance.flink.FlinkWordCount", Checkout.jar("flink"), input, output));
        return cluster.client(
                "flink",
                Map.of("FLINK_CONF_DIR", conf, "FLINK_LIB_DIR", Checkout.libraries("flink")),
                List.of(Checkout.libraries("flink").resolve("*"), Checkout.HADOOP_JARS),
                line.toArray());
    }

    static String applicationOf(Program client) {
        return client.awaitOutput("Submitted (?:application )?(" + APPLICATION_ID + ")");
    }

    void assertCountsAreRight() throws IOException {
        List<String> lines = new ArrayList<>();
        for (RemoteIterator<LocatedFileStatus> parts = files.listFiles(output, true); parts.hasNext(); ) {
            Path part = parts.next().getPath();
            if (part.getName().startsWith("part-")) {
                try (InputStream text = files.open(part)) {
                    lines.addAll(new String(text.readAllBytes(), UTF_8).lines().toList());
                }
            }
        }
        assertThat(lines.stream().sorted().toList())
                .isEqualTo(counts.entrySet().stream()
                        .map(count -> count.getKey() + "\t" + count.getValue())
                        .sorted()
                        .toList());
    }
}
