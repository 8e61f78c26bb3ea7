package dev.heddle.acceptance;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A process that a test started, with its output in files. It sees none of the developer's Hadoop or Heddle settings. */
final class Program implements AutoCloseable {
    /** Only a hang should reach this, even on a busy machine. */
    static final Duration PATIENCE = Duration.ofMinutes(5);

    private static final int QUOTED_CHARS = 6_000;

    private final Process process;
    private final Path out;
    private final Path err;

    private final ProcessBuilder builder;
    private final String name;

    private Program(ProcessBuilder builder, String name, Process process, Path out, Path err) {
        this.builder = builder;
        this.name = name;
        this.process = process;
        this.out = out;
        this.err = err;
    }

    /** {@code folder} is the process's working folder and home, and takes its output. */
    static Program start(Path folder, String name, Map<String, ?> environment, List<?> command) throws IOException {

        ProcessBuilder builder =
                new ProcessBuilder(command.stream().map(Object::toString).toList()).directory(folder.toFile());
        builder.environment()
                .keySet()
                .removeIf(key -> key.matches("(HADOOP|YARN|HEDDLE|SPARK|FLINK)_.*|JAVA_TOOL_OPTIONS"));
        builder.environment().put("HOME", folder.toString());
        builder.environment().put("JAVA_HOME", System.getProperty("java.home"));
        environment.forEach((key, value) -> builder.environment().put(key, value.toString()));
        return launch(builder, name);
    }

    private static Program launch(ProcessBuilder builder, String name) throws IOException {
        Path out = Files.createTempFile(builder.directory().toPath(), name + "-", ".out");
        Path err = Path.of(out.toString().replaceFirst("out$", "err"));
        Process process =
                builder.redirectOutput(out.toFile()).redirectError(err.toFile()).start();
        process.getOutputStream().close();
        return new Program(builder, name, process, out, err);
    }

    static Program heddle(Path folder, Map<String, ?> environment, Object... arguments) throws IOException {
        return start(
                folder,
                arguments[0].toString(),
                environment,
                Stream.concat(Stream.of(Checkout.LAUNCHER), Stream.of(arguments))
                        .toList());
    }

    String out() {
        return read(out);
    }

    String err() {
        return read(err);
    }

    /** Waits for text on either stream. */
    String awaitOutput(String regex) {
        Pattern pattern = Pattern.compile(regex);
        await().atMost(PATIENCE)
                .until(() ->
                        !process.isAlive() || pattern.matcher(out() + err()).find());
        Matcher match = pattern.matcher(out() + err());
        assertThat(match.find()).as(() -> "prints " + regex + "\n" + this).isTrue();
        return match.group(match.groupCount());
    }

    Program exits(int status) throws InterruptedException {
        if (!process.waitFor(PATIENCE.toSeconds(), TimeUnit.SECONDS)) {
            close();
            throw new AssertionError("did not end\n" + this);
        }
        assertThat(process.exitValue()).as(this::toString).isEqualTo(status);
        return this;
    }

    Program succeeds() throws InterruptedException {
        return exits(0);
    }

    /** Expects a refusal in words, and returns them. */
    String refuses(int status) throws InterruptedException {
        exits(status);
        assertThat(err()).isNotBlank().doesNotContainPattern("(?m)^\\s+at \\S+\\(");
        return err();
    }

    /** As Ctrl-C does, unless the build runs with SIGINT ignored, which its children inherit. Then SIGTERM stands in. */
    Program interrupt() throws IOException, InterruptedException {
        String ignored = Files.readAllLines(Path.of("/proc/self/status")).stream()
                .filter(line -> line.startsWith("SigIgn:"))
                .findFirst()
                .orElseThrow();
        int signal = (Character.digit(ignored.charAt(ignored.length() - 1), 16) & 2) == 0 ? 2 : 15;
        signal(String.valueOf(signal));
        return exits(128 + signal);
    }

    /** Sends a signal, such as STOP or CONT, to this process alone. */
    void signal(String name) throws IOException, InterruptedException {
        assertThat(new ProcessBuilder("bash", "-c", "kill -%s %d".formatted(name, process.pid()))
                        .start()
                        .waitFor())
                .isZero();
    }

    /** As {@code kill -9} does. Its children live on. */
    void kill() {
        process.destroyForcibly().onExit().join();
    }

    /** Starts the same command again, as a supervisor would. */
    Program again() throws IOException {
        return launch(builder, name);
    }

    Program terminate() throws InterruptedException {
        process.destroy();
        return exits(128 + 15);
    }

    long pid() {
        return process.pid();
    }

    /** The live processes that work in or beneath a folder, as every container of a cluster there does. */
    static List<String> survivorsIn(Path folder) {
        return survivors(work -> work.startsWith(folder));
    }

    static List<String> survivors(Predicate<Path> folder) {
        return workingIn(folder).stream()
                .map(process ->
                        process.pid() + " " + process.info().commandLine().orElse(""))
                .toList();
    }

    /** Sends SIGKILL to every process that works in such a folder, which must be a test's own. */
    static void killIn(Predicate<Path> folder) {
        workingIn(folder).forEach(ProcessHandle::destroyForcibly);
    }

    private static List<ProcessHandle> workingIn(Predicate<Path> folder) {
        return ProcessHandle.allProcesses()
                .filter(process -> worksIn(process, folder))
                .toList();
    }

    private static boolean worksIn(ProcessHandle process, Predicate<Path> folder) {
        try {
            return folder.test(Files.readSymbolicLink(Path.of("/proc/" + process.pid() + "/cwd")));
        } catch (IOException e) {
            return false; // It has ended, or is another user's.
        }
    }

    @Override
    public void close() {
        process.destroy();
        process.onExit().completeOnTimeout(process, 30, TimeUnit.SECONDS).join();
        process.destroyForcibly().onExit().join();
    }

    @Override
    public String toString() {
        return "%s ends:\n%s\n%s ends:\n%s\n".formatted(out, tail(out()), err, tail(err()));
    }

    private static String tail(String text) {
        return text.substring(Math.max(0, text.length() - QUOTED_CHARS));
    }

    private static String read(Path file) {
        try {
            return new String(Files.readAllBytes(file), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
