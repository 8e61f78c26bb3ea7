package dev.heddle.bench.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.heddle.api.ApiClient;
import dev.heddle.api.Operations;
import dev.heddle.sim.swarm.Swarm;
import dev.heddle.sim.swarm.Target;
import dev.heddle.yarn.config.Settings;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;

/** A manager in a process of its own, with its files in a temporary folder. */
final class ManagerProcess implements AutoCloseable {
    private static final List<String> JAVA_OPTIONS =
            List.of(System.getProperty("jvm", "-Xms8g,-Xmx8g,-Xmn6g,-XX:+UseParallelGC,-XX:+AlwaysPreTouch")
                    .split(","));
    private static final Pattern HISTOGRAM_TOTAL = Pattern.compile("(?m)^Total\\s+\\d+\\s+(\\d+)");

    private final Contender contender;
    private final Path folder = Files.createTempDirectory("heddle-bench");
    private final Path log = folder.resolve("log");
    private final ProcessBuilder command;
    private Process process;

    /** Does not wait for it. */
    ManagerProcess(Contender contender, List<String> queues) throws IOException {
        this(contender, queues, JAVA_OPTIONS);
    }

    /** Under Kerberos, with the given {@code hadoop.rpc.protection}. */
    ManagerProcess(Contender contender, List<String> queues, Realm realm, String protection) throws IOException {
        this(
                contender,
                queues,
                Stream.concat(JAVA_OPTIONS.stream(), Stream.of(realm.javaOption()))
                        .toList(),
                realm.settings(protection));
    }

    /** With one queue, and these settings over the usual ones. */
    ManagerProcess(Contender contender, Map<String, String> settings) throws IOException {
        this(contender, List.of("default"), JAVA_OPTIONS, settings);
    }

    ManagerProcess(Contender contender, List<String> queues, List<String> javaOptions) throws IOException {
        this(contender, queues, javaOptions, Map.of());
    }

    ManagerProcess(Contender contender, List<String> queues, List<String> javaOptions, Map<String, String> settings)
            throws IOException {
        this.contender = contender;
        contender.configure(folder, queues, settings);
        command = contender
                .command(Path.of("").toAbsolutePath(), folder, javaOptions)
                .redirectErrorStream(true)
                .redirectOutput(log.toFile());
        process = command.start();
    }

    Path folder() {
        return folder;
    }

    static String tool(String name) {
        return Path.of(System.getProperty("java.home"), "bin", name).toString();
    }

    /** Waits until the manager is ready, and gives a swarm that has no members yet. */
    Swarm swarm() throws InterruptedException {
        awaitReady();
        return new Swarm(Target.read(Settings.load(folder)), 0, 1);
    }

    void printViolations(Swarm swarm) {
        swarm.violations()
                .forEach(broken ->
                        System.out.printf("%s broke a rule %d times: %s%n", contender, broken.count(), broken.first()));
    }

    void awaitReady() throws InterruptedException {
        while (!isReady()) {
            Thread.sleep(50);
        }
    }

    boolean isReady() {
        try {
            String text = Files.readString(log);
            if (!process.isAlive()) {
                throw new IllegalStateException("The manager has stopped:\n" + text);
            }
            return text.contains(contender.readyText());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** As {@code kill -9} and a supervisor would. */
    void crashAndRestart() throws IOException {
        process.destroyForcibly().onExit().join();
        process = command.start();
    }

    Operations operations() {
        return new ApiClient(
                List.of(new ApiClient.Manager(URI.create("http://127.0.0.1:8088"), folder.resolve("data/manager"))));
    }

    /** The entries of one of the process's folders under {@code /proc}. */
    long count(String entries) throws IOException {
        try (Stream<Path> all = Files.list(Path.of("/proc", String.valueOf(process.pid()), entries))) {
            return all.count();
        }
    }

    double cpuSeconds() {
        return process.info().totalCpuDuration().orElseThrow().toMillis() / 1e3;
    }

    /** Taking the histogram collects the garbage first. */
    long liveHeapBytes() throws IOException {
        Process histogram =
                new ProcessBuilder(tool("jcmd"), String.valueOf(process.pid()), "GC.class_histogram").start();
        String table = new String(histogram.getInputStream().readAllBytes(), UTF_8);
        return Long.parseLong(
                HISTOGRAM_TOTAL.matcher(table).results().findAny().orElseThrow().group(1));
    }

    @Override
    public void close() throws IOException {
        process.destroy();
        process.onExit().completeOnTimeout(process, 3, TimeUnit.SECONDS).join();
        process.destroyForcibly().onExit().join();
        FileUtils.deleteDirectory(folder.toFile());
    }
}
