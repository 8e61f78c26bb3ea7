package dev.heddle.agent.health;

import static java.util.stream.Collectors.joining;

import dev.heddle.agent.disk.Disks;
import dev.heddle.agent.threads.Threads;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs the disk check and the health scripts, each on a thread of its own. Any thread may ask for the verdict. */
public final class NodeHealth implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(NodeHealth.class);

    /**
     * Whether the node should take work.
     *
     * @param report what is wrong, which a healthy node may also have to say
     */
    public record Verdict(boolean isHealthy, String report, Instant checkedAt) {}

    private final Disks disks;
    private final Supplier<List<String>> notes;
    private final Threads.Timer timer;
    private final Map<HealthScript, String> complaints = new ConcurrentHashMap<>();
    private final Map<HealthScript, String> breakdowns = new ConcurrentHashMap<>();
    private volatile Instant checkedAt = Instant.now();

    /** The {@code notes} are reported, and change no verdict. */
    public NodeHealth(Disks disks, Duration diskInterval, List<HealthScript> scripts, Supplier<List<String>> notes) {
        this.notes = notes;
        this.disks = disks;
        this.timer = new Threads.Timer("health", 1 + scripts.size());
        timer.every(diskInterval, () -> {
            disks.check();
            checkedAt = Instant.now();
        });
        scripts.forEach(script -> timer.after(Duration.ZERO, () -> run(script)));
    }

    /** A script that cannot be run, or hangs, leaves the verdict as it was: one bad deployment must not empty a cluster. */
    private void run(HealthScript script) {
        String name = "The health script " + script.command().get(0);
        try {
            Optional<String> complaint = script.run().map(text -> name + " " + text);
            complaint.ifPresent(LOG::warn);
            complaint.ifPresentOrElse(text -> complaints.put(script, text), () -> complaints.remove(script));
            breakdowns.remove(script);
            checkedAt = Instant.now();
        } catch (IOException e) {
            String breakdown = name + " gave no verdict: " + e.getMessage();
            LOG.warn(breakdown);
            breakdowns.put(script, breakdown);
        }
        timer.after(script.interval(), () -> run(script));
    }

    public Verdict verdict() {
        String report = Stream.of(List.of(disks.report()), complaints.values(), breakdowns.values(), notes.get())
                .flatMap(texts -> texts.stream().sorted())
                .filter(text -> !text.isEmpty())
                .collect(joining("; "));
        return new Verdict(disks.areEnough() && complaints.isEmpty(), report, checkedAt);
    }

    @Override
    public void close() {
        timer.close();
    }
}
