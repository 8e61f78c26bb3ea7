package dev.heddle.fleet.script;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.heddle.fleet.FleetException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;

/**
 * A program that runs in a session of its own, so that all of it can be stopped. Its output goes to a file, never a pipe, so a
 * daemon that it leaves behind holds nothing up.
 *
 * @param name what to call it in messages
 * @param environment on top of this process's own
 */
public record Script(
        String name, List<String> command, Path folder, Map<String, String> environment, Duration timeout) {
    private static final long MAX_OUTPUT_BYTES = 64 << 20;
    private static final int QUOTED_BYTES = 500;

    public static Script shell(
            String name, String text, Path folder, Map<String, String> environment, Duration timeout) {
        return new Script(name, List.of("/bin/sh", "-c", text), folder, environment, timeout);
    }

    /** Runs it to a successful end, or throws with the last of what it wrote. The log is replaced. */
    public void run(Path log) throws IOException {
        Files.deleteIfExists(log);
        run(new ProcessBuilder().redirectErrorStream(true), log, log);
    }

    /** The same, for a program whose standard output is its answer. */
    public String output() {
        try {
            Path scratch = Files.createTempDirectory("heddle-script");
            try {
                Path errors = scratch.resolve("err");
                run(new ProcessBuilder().redirectError(errors.toFile()), scratch.resolve("out"), errors);
                return new String(Files.readAllBytes(scratch.resolve("out")), UTF_8);
            } finally {
                FileUtils.deleteDirectory(scratch.toFile());
            }
        } catch (IOException e) {
            throw new FleetException("%s could not be run: %s".formatted(name, FleetException.describe(e)), e);
        }
    }

    /** The end of a log, on one line. */
    private static String tail(Path log) throws IOException {
        try (InputStream in = Files.newInputStream(log)) {
            in.skipNBytes(Math.max(0, Files.size(log) - QUOTED_BYTES));
            return new String(in.readNBytes(QUOTED_BYTES), UTF_8).strip().replaceAll("\\s*\\R\\s*", " | ");
        }
    }

    private void run(ProcessBuilder builder, Path output, Path errors) throws IOException {
        builder.command(Stream.concat(Stream.of("setsid"), command.stream()).toList())
                .directory(folder.toFile())
                .redirectOutput(ProcessBuilder.Redirect.appendTo(output.toFile()))
                .environment()
                .putAll(environment);
        Process process = builder.start();
        process.getOutputStream().close();
        String problem = await(process, output, errors);
        if (process.isAlive()) {
            kill(process);
        }
        if (!problem.isEmpty()) {
            String said = tail(errors);
            throw new FleetException("%s %s%s".formatted(name, problem, said.isEmpty() ? "." : ". It said: " + said));
        }
    }

    /** Returns what went wrong, or nothing. */
    private String await(Process process, Path output, Path errors) throws IOException {
        long started = System.nanoTime();
        try {
            while (!process.waitFor(50, TimeUnit.MILLISECONDS)) {
                if (Duration.ofNanos(System.nanoTime() - started).compareTo(timeout) > 0) {
                    return "did not end within %d s, and was stopped".formatted(timeout.toSeconds());
                }
                if (Math.max(Files.size(output), Files.size(errors)) > MAX_OUTPUT_BYTES) {
                    return "wrote more than %d MiB, and was stopped".formatted(MAX_OUTPUT_BYTES >> 20);
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return "was interrupted";
        }
        return process.exitValue() == 0 ? "" : "exited with status " + process.exitValue();
    }

    /** Java cannot signal a process group, which is all that holds the children whose parent has ended. */
    private static void kill(Process process) throws IOException {
        List<ProcessHandle> descendants = process.descendants().toList();
        new ProcessBuilder("/bin/sh", "-c", "kill -s KILL -- -" + process.pid())
                .start()
                .onExit()
                .join();
        descendants.forEach(ProcessHandle::destroyForcibly);
        process.destroyForcibly().onExit().join();
    }
}
