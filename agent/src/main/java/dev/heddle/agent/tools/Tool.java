package dev.heddle.agent.tools;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.heddle.agent.threads.Threads;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** Runs a command of the machine's to its end. Arguments go to it as they are, never through a shell. */
public final class Tool {
    public static final Duration USUAL_LIMIT = Duration.ofMinutes(1);

    private static final int MAX_OUTPUT_BYTES = 4 << 20;
    private static final int MAX_QUOTED_CHARS = 2_000;

    private record Outcome(int code, String output) {}

    private Tool() {}

    /** Returns what it printed, and fails with the end of that unless it succeeds. */
    public static String run(List<String> command, Duration limit) throws IOException {
        Outcome outcome = await(new ProcessBuilder(command).redirectErrorStream(true), limit);
        String said = outcome.output().strip();
        if (outcome.code() != 0) {
            throw new IOException("%s exited with %d: %s"
                    .formatted(
                            command.get(0),
                            outcome.code(),
                            said.substring(Math.max(0, said.length() - MAX_QUOTED_CHARS))));
        }
        return said;
    }

    public static String run(String... command) throws IOException {
        return run(List.of(command), USUAL_LIMIT);
    }

    /** Its standard output, whatever its exit code. */
    public static String outputOf(List<String> command, Duration limit) throws IOException {
        return await(new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.DISCARD), limit)
                .output();
    }

    private static Outcome await(ProcessBuilder builder, Duration limit) throws IOException {
        Process process = builder.redirectInput(new File("/dev/null")).start();
        // Reading a pipe has no time limit, so another thread does it.
        FutureTask<Outcome> outcome = new FutureTask<>(() -> read(process));
        Threads.named("tool").newThread(outcome).start();
        try {
            return outcome.get(limit.toMillis(), TimeUnit.MILLISECONDS);
        } catch (TimeoutException e) {
            throw new IOException(
                    "%s did not end within %d ms".formatted(builder.command().get(0), limit.toMillis()), e);
        } catch (ExecutionException e) {
            throw new IOException(
                    "the output of %s cannot be read"
                            .formatted(builder.command().get(0)),
                    e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException(builder.command().get(0) + " was cancelled");
        } finally {
            if (process.isAlive()) {
                List<ProcessHandle> descendants = process.descendants().toList();
                process.toHandle().destroyForcibly();
                descendants.forEach(ProcessHandle::destroyForcibly);
            }
        }
    }

    private static Outcome read(Process process) throws IOException, InterruptedException {
        try (InputStream out = process.getInputStream()) {
            byte[] start = out.readNBytes(MAX_OUTPUT_BYTES);
            out.transferTo(OutputStream.nullOutputStream());
            return new Outcome(process.waitFor(), new String(start, UTF_8));
        }
    }
}
