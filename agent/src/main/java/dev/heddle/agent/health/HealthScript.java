package dev.heddle.agent.health;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.heddle.agent.threads.Threads;
import dev.heddle.yarn.config.Settings;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;

/** A site's own check of the node. It finds fault by printing a line that starts with {@code ERROR}. */
public record HealthScript(List<String> command, Duration interval, Duration timeout) {
    private static final String CHECKER = "yarn.nodemanager.health-checker.";
    private static final int MAX_OUTPUT_BYTES = 64 << 10;
    private static final int MAX_COMPLAINT_LENGTH = 1000;

    public static List<HealthScript> readAll(Settings site) {
        Duration interval =
                site.millis(CHECKER + "interval-ms", 600_000).atLeast(0).value();
        Duration timeout =
                site.millis(CHECKER + "timeout-ms", 1_200_000).atLeast(1).value();
        return site.list(CHECKER + "scripts", "script").value().stream()
                .flatMap(name -> read(site, CHECKER + name + ".", interval, timeout).stream())
                .filter(script -> !script.interval().isZero())
                .toList();
    }

    private static Optional<HealthScript> read(Settings site, String prefix, Duration interval, Duration timeout) {
        return site.optionalText(prefix + "path")
                .value()
                .map(path -> new HealthScript(
                        Stream.concat(Stream.of(path), site.list(prefix + "opts").value().stream())
                                .toList(),
                        site.millis(prefix + "interval-ms", interval.toMillis())
                                .atLeast(0)
                                .value(),
                        site.millis(prefix + "timeout-ms", timeout.toMillis())
                                .atLeast(1)
                                .value()));
    }

    /**
     * The script's complaint, if it has one. As in YARN, the exit code says nothing, and hanging is a complaint: that is how
     * a check of a dead disk or mount ends.
     *
     * @throws IOException if the script cannot be run
     */
    Optional<String> run() throws IOException, InterruptedException {
        Process process = new ProcessBuilder(command)
                .redirectInput(new File("/dev/null"))
                .redirectError(ProcessBuilder.Redirect.DISCARD)
                .start();
        // Reading a pipe has no time limit, so another thread does it.
        FutureTask<String> output = new FutureTask<>(() -> read(process));
        Threads.named("health-output").newThread(output).start();
        try {
            return output.get(timeout.toMillis(), TimeUnit.MILLISECONDS)
                    .lines()
                    .filter(line -> line.startsWith("ERROR"))
                    .findFirst()
                    .map(line -> "says: " + line.substring(0, Math.min(line.length(), MAX_COMPLAINT_LENGTH)));
        } catch (TimeoutException e) {
            return Optional.of("did not end within " + timeout.toMillis() + " ms");
        } catch (ExecutionException e) {
            throw new IOException("its output cannot be read", e);
        } finally {
            List<ProcessHandle> descendants = process.descendants().toList();
            process.toHandle().destroyForcibly();
            descendants.forEach(ProcessHandle::destroyForcibly);
        }
    }

    private static String read(Process process) throws IOException {
        try (InputStream out = process.getInputStream()) {
            byte[] start = out.readNBytes(MAX_OUTPUT_BYTES);
            out.transferTo(OutputStream.nullOutputStream());
            return new String(start, UTF_8);
        }
    }
}
