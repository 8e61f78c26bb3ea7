package dev.heddle.agent.health;

import dev.heddle.agent.tools.Tool;
import dev.heddle.yarn.config.Settings;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** A site's own check of the node. It finds fault by printing a line that starts with {@code ERROR}. */
public record HealthScript(List<String> command, Duration interval, Duration timeout) {
    private static final String CHECKER = "yarn.nodemanager.health-checker.";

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
     * The script's complaint, if it has one. As in YARN, the exit code says nothing.
     *
     * @throws IOException if the script cannot be run, or hangs. YARN takes hanging for a complaint, and kills the node's containers.
     */
    Optional<String> run() throws IOException {
        return Tool.outputOf(command, timeout)
                .lines()
                .filter(line -> line.startsWith("ERROR"))
                .findFirst()
                .map(line -> "says: " + line.substring(0, Math.min(line.length(), MAX_COMPLAINT_LENGTH)));
    }
}
