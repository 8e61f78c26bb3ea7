package dev.heddle.agent.logs;

import dev.heddle.agent.files.Account;
import dev.heddle.agent.state.Fields;
import dev.heddle.agent.state.Shelf;
import dev.heddle.agent.threads.Threads;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Owns each application's logs from its first container until they leave the node: uploaded, or past their retention. A
 * failed upload is tried again until it succeeds, by this agent or the next. Any thread may call it.
 */
public final class LogKeeper implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(LogKeeper.class);
    private static final Duration FIRST_RETRY = Duration.ofSeconds(1);
    private static final Duration SLOWEST_RETRY = Duration.ofMinutes(1);
    private static final int MAX_UNDELIVERED_REPORTS = 1000;

    /** News of an upload for the manager. {@code failure} is empty if it succeeded. */
    public record Report(ApplicationId application, String failure) {}

    private record Finished(LogBundle bundle, Instant at) {
        String name() {
            return bundle.application() + "-" + at.toEpochMilli();
        }

        Fields toFields() {
            return bundle.toFields().with("finished", at.toEpochMilli());
        }

        static Finished from(Fields fields) {
            return new Finished(LogBundle.from(fields), Instant.ofEpochMilli(fields.number("finished")));
        }
    }

    private final LogConfig config;
    private final Duration deleteDelay;
    private final Configuration hadoop;
    private final LocalLogs local;
    private final Shelf shelf;
    private final Supplier<NodeId> node;
    private final Threads.Timer timer = new Threads.Timer("logs", 4);

    private final Map<ApplicationId, Account> running = new HashMap<>();
    private final Set<Finished> waiting = new HashSet<>();
    private final Set<ApplicationId> inHand = new HashSet<>();
    private final Map<ApplicationId, Report> reports = new LinkedHashMap<>();

    public LogKeeper(
            LogConfig config,
            Duration deleteDelay,
            Configuration hadoop,
            LocalLogs local,
            Shelf shelf,
            Supplier<NodeId> node) {
        this.config = config;
        this.deleteDelay = deleteDelay;
        this.hadoop = hadoop;
        this.local = local;
        this.shelf = shelf;
        this.node = node;
    }

    /** Takes up what an earlier agent left. Call it once the running applications have been opened. */
    public void recover() throws IOException {
        shelf.readAll(Finished::from).forEach(this::schedule);
    }

    public synchronized void open(LogBundle bundle) {
        running.put(bundle.application(), bundle.owner());
    }

    /** Takes over the logs of an application that has no process left here. Returns whether that is stored. */
    public synchronized boolean finish(LogBundle bundle) {
        running.remove(bundle.application());
        Finished finished = new Finished(bundle, Instant.now());
        boolean stored = shelf.tryPut(finished.name(), finished.toFields());
        schedule(finished);
        return stored;
    }

    /** Whose logs these are, if they are still on this node. */
    public synchronized Optional<Account> ownerOf(ApplicationId application) {
        return Optional.ofNullable(running.get(application))
                .or(() -> waiting.stream()
                        .map(Finished::bundle)
                        .filter(bundle -> bundle.application().equals(application))
                        .map(LogBundle::owner)
                        .findAny());
    }

    /** An application that has logs here. */
    record Held(ApplicationId application, Account owner, boolean hasEnded) {}

    /** Those that have ended come first, the oldest at the front. */
    synchronized List<Held> held() {
        return Stream.concat(
                        waiting.stream()
                                .sorted(Comparator.comparing(Finished::at))
                                .map(Finished::bundle)
                                .filter(bundle -> !running.containsKey(bundle.application()))
                                .map(bundle -> new Held(bundle.application(), bundle.owner(), true))
                                .distinct(),
                        running.entrySet().stream().map(entry -> new Held(entry.getKey(), entry.getValue(), false)))
                .toList();
    }

    /** Deletes an ended application's logs for good. Returns false if they are being uploaded just now. */
    boolean drop(ApplicationId application) {
        Optional<Account> owner = ownerOf(application);
        if (owner.isEmpty() || !take(application)) {
            return false;
        }
        try {
            local.delete(owner.get(), application, local.containersOf(owner.get(), application));
            LOG.warn("Deleted the logs of {}, to keep within {}", application, LogConfig.BUDGET);
            synchronized (this) {
                waiting.stream()
                        .filter(finished -> finished.bundle().application().equals(application))
                        .toList()
                        .forEach(this::forget);
            }
            report(new Report(
                    application,
                    "The logs of %s on %s were deleted before their upload, to keep within %s."
                            .formatted(application, node.get(), LogConfig.BUDGET)));
            return true;
        } catch (IOException e) {
            LOG.warn("Cannot delete the logs of {}: {}", application, e.toString());
            return false;
        } finally {
            putDown(application);
        }
    }

    public synchronized List<Report> reports() {
        return List.copyOf(reports.values());
    }

    public synchronized void delivered(List<Report> delivered) {
        delivered.forEach(report -> reports.remove(report.application(), report));
    }

    /** Waits a while for uploads. Those that take longer are left to the next agent. */
    public synchronized void awaitUploads(Duration limit) throws InterruptedException {
        long deadline = System.nanoTime() + limit.toNanos();
        while (config.upload() && !waiting.isEmpty() && deadline - System.nanoTime() > 0) {
            wait(Duration.ofNanos(deadline - System.nanoTime()).toMillis() + 1);
        }
    }

    private synchronized void schedule(Finished finished) {
        waiting.add(finished);
        Duration delay = config.upload()
                ? Duration.ZERO
                : Duration.between(Instant.now(), finished.at().plus(config.retention()));
        timer.after(delay, () -> dispose(finished, FIRST_RETRY));
    }

    private void dispose(Finished finished, Duration retry) {
        if (!isWaiting(finished)) {
            return;
        }
        LogBundle bundle = finished.bundle();
        try {
            SortedSet<ContainerId> containers = local.containersOf(bundle.owner(), bundle.application());
            if (take(bundle.application())) {
                try {
                    dispose(finished, containers);
                    return;
                } finally {
                    putDown(bundle.application());
                }
            }
        } catch (IOException | RuntimeException | LinkageError e) {
            String failure = "The logs of %s are still on %s, and their upload will be tried again: %s"
                    .formatted(bundle.application(), node.get(), ExceptionUtils.getRootCauseMessage(e));
            LOG.warn(failure);
            report(new Report(bundle.application(), failure));
        } catch (InterruptedException stopping) {
            Thread.currentThread().interrupt();
        }
        Duration next = retry.multipliedBy(2).compareTo(SLOWEST_RETRY) < 0 ? retry.multipliedBy(2) : SLOWEST_RETRY;
        timer.after(retry, () -> dispose(finished, next));
    }

    private void dispose(Finished finished, SortedSet<ContainerId> containers)
            throws IOException, InterruptedException {
        LogBundle bundle = finished.bundle();
        if (config.upload() && !containers.isEmpty()) {
            new Uploader(hadoop, local, node.get(), bundle).upload(containers);
            LOG.info("Uploaded the logs of {}", bundle.application());
        }
        report(new Report(bundle.application(), ""));
        if (config.upload() && !deleteDelay.isZero()) {
            timer.after(deleteDelay, () -> delete(bundle, containers));
        } else {
            delete(bundle, containers);
        }
        forget(finished);
    }

    private synchronized void forget(Finished finished) {
        shelf.remove(finished.name());
        waiting.remove(finished);
        notifyAll();
    }

    private synchronized boolean isWaiting(Finished finished) {
        return waiting.contains(finished);
    }

    private void delete(LogBundle bundle, SortedSet<ContainerId> containers) {
        try {
            local.delete(bundle.owner(), bundle.application(), containers);
        } catch (IOException e) {
            LOG.warn("Cannot delete the logs of {}: {}", bundle.application(), e.toString());
        }
    }

    /** An application can come back to a node after the agent was stopped, and then its logs must wait. */
    private synchronized boolean take(ApplicationId application) {
        return !running.containsKey(application) && inHand.add(application);
    }

    private synchronized void putDown(ApplicationId application) {
        inHand.remove(application);
    }

    private synchronized void report(Report report) {
        if (config.upload()
                && (reports.size() < MAX_UNDELIVERED_REPORTS || reports.containsKey(report.application()))) {
            reports.put(report.application(), report);
        }
    }

    @Override
    public void close() {
        timer.close();
    }
}
