package dev.heddle.agent.logs;

import dev.heddle.agent.disk.Layout;
import dev.heddle.agent.files.Account;
import dev.heddle.agent.files.FreshTokens;
import dev.heddle.agent.state.Shelf;
import dev.heddle.agent.threads.Threads;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.commons.lang3.ObjectUtils;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.LogAggregationStatus;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Owns each application's logs from its first container until they leave the node: uploaded or past their retention, and
 * shipped if it asked for that. A failed upload is tried again until it succeeds, by this agent or the next. Any thread may
 * call it.
 */
public final class LogKeeper implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(LogKeeper.class);
    private static final Duration FIRST_RETRY = Duration.ofSeconds(1);
    private static final Duration SLOWEST_RETRY = Duration.ofMinutes(1);

    /** News of an upload for the manager. {@code failure} is empty if it succeeded. */
    public record Report(ApplicationId application, LogAggregationStatus status, String failure) {}

    /** The logs on this node, and what is known of them. */
    public record Parts(LocalLogs local, Roster roster, Outlet outlet, Shelf shelf, FreshTokens tokens) {}

    /** One stay of an application on this node. Each has its own rounds of rolling, so two are never equal. */
    private static final class Running {
        final LogBundle bundle;
        final UploadPolicy policy;

        Running(LogBundle bundle, UploadPolicy policy) {
            this.bundle = bundle;
            this.policy = policy;
        }
    }

    private final LogConfig config;
    private final Duration deleteDelay;
    private final LocalLogs local;
    private final Roster roster;
    private final Outlet outlet;
    private final Shelf shelf;
    private final Supplier<NodeId> node;
    private final Uploads uploads;
    private final Eraser eraser;
    private final UploadReports reports = new UploadReports();
    private final Threads.Timer timer;

    private final Map<ApplicationId, Running> running = new HashMap<>();
    private final Map<ApplicationId, Finished> waiting = new HashMap<>();
    private final Set<ApplicationId> inHand = new HashSet<>();

    /** Until then the roster lacks the containers that the last agent left running, and their logs would pass for complete. */
    private boolean recovered;

    public LogKeeper(LogConfig config, Duration deleteDelay, Configuration hadoop, Parts parts, Supplier<NodeId> node) {
        this.config = config;
        this.deleteDelay = deleteDelay;
        this.node = node;
        local = parts.local();
        roster = parts.roster();
        outlet = parts.outlet();
        shelf = parts.shelf();
        uploads = new Uploads(config.uploading(), hadoop, parts, node);
        eraser = new Eraser(local, roster, outlet);
        timer = new Threads.Timer("logs", config.uploading().threads());
    }

    /** Takes up what an earlier agent left. Call it once the running applications and their containers have been opened. */
    public synchronized void recover() throws IOException {
        shelf.readAll(Finished::from).stream()
                .sorted(Comparator.comparing(Finished::at))
                .forEach(this::schedule);
        recovered = true;
        running.values().forEach(this::startRolling);
        eraser.forgetContainers(
                container -> ownerOf(Layout.applicationOf(container)).isEmpty());
        Stream.concat(
                        running.values().stream().map(stay -> stay.bundle),
                        waiting.values().stream().map(Finished::bundle))
                .filter(bundle -> bundle.wishes().ship())
                .forEach(bundle -> timer.after(Duration.ZERO, () -> resumeShipping(bundle)));
    }

    private void resumeShipping(LogBundle bundle) {
        try {
            local.containersOf(bundle.owner(), bundle.application())
                    .forEach(container -> outlet.follow(bundle.owner(), container));
        } catch (IOException e) {
            LOG.warn("Cannot list the logs of {}: {}", bundle.application(), e.toString());
            timer.after(SLOWEST_RETRY, () -> resumeShipping(bundle));
        }
    }

    public synchronized void open(LogBundle bundle) {
        if (!running.containsKey(bundle.application())) {
            Running stay = new Running(bundle, config.uploading().policy().forApplication(bundle));
            running.put(bundle.application(), stay);
            startRolling(stay);
        }
    }

    /** Notes a container of an open application, before it has a log folder. */
    public synchronized void containerStarted(ContainerId container, boolean isMaster) {
        Running stay = running.get(Layout.applicationOf(container));
        if (stay != null) {
            roster.started(container, stay.policy.keeps(container, isMaster, 0));
            if (stay.bundle.wishes().ship()) {
                outlet.follow(stay.bundle.owner(), container);
            }
        }
    }

    public synchronized void containerEnded(ContainerId container, boolean isMaster, int status) {
        Running stay = running.get(Layout.applicationOf(container));
        roster.ended(container, stay == null || !config.upload() || stay.policy.keeps(container, isMaster, status));
    }

    /** Takes over the logs of an application that has no process left here. Returns whether that is stored. */
    public synchronized boolean finish(LogBundle bundle) {
        running.remove(bundle.application());
        Finished finished = new Finished(bundle, Instant.now(), false);
        boolean stored = shelf.tryPut(finished.name(), finished.toFields());
        schedule(finished);
        return stored;
    }

    /** Whose logs these are, if they are still on this node. */
    public Optional<Account> ownerOf(ApplicationId application) {
        return bundleOf(application).map(LogBundle::owner);
    }

    /** Applications that have ended here, and whose tokens an upload still needs. */
    public synchronized List<ApplicationId> awaitingUpload() {
        return waiting.values().stream()
                .filter(finished -> config.upload() && !finished.uploaded())
                .map(finished -> finished.bundle().application())
                .toList();
    }

    public synchronized Optional<LogBundle> bundleOf(ApplicationId application) {
        return Optional.ofNullable(running.get(application))
                .map(stay -> stay.bundle)
                .or(() -> Optional.ofNullable(waiting.get(application)).map(Finished::bundle));
    }

    /** Nothing, unless the container's application is running here and rolls its logs. */
    public synchronized Optional<RolledLogs> rolled(ContainerId container) {
        return Optional.ofNullable(running.get(Layout.applicationOf(container)))
                .filter(stay -> config.upload() && uploads.rolls(stay.bundle))
                .map(stay -> uploads.rolled(stay.bundle, container));
    }

    /** An application that has logs here. */
    record Held(ApplicationId application, Account owner, boolean hasEnded) {}

    /** Those that have ended come first, the oldest at the front. */
    synchronized List<Held> held() {
        return Stream.concat(
                        waiting.values().stream()
                                .sorted(Comparator.comparing(Finished::at))
                                .map(Finished::bundle)
                                .filter(bundle -> !running.containsKey(bundle.application()))
                                .map(bundle -> new Held(bundle.application(), bundle.owner(), true)),
                        running.values().stream()
                                .map(stay -> new Held(stay.bundle.application(), stay.bundle.owner(), false)))
                .toList();
    }

    /** Deletes an ended application's logs for good. Returns false if they are being uploaded just now. */
    boolean drop(ApplicationId application) {
        Finished finished = finished(application).orElse(null);
        if (finished == null) {
            return false;
        }
        try {
            SortedSet<ContainerId> containers =
                    local.containersOf(finished.bundle().owner(), application);
            if (!take(finished)) {
                return false;
            }
            try {
                eraser.delete(finished.bundle(), containers);
                forget(finished);
            } finally {
                putDown(application);
            }
        } catch (IOException e) {
            LOG.warn("Cannot delete the logs of {}: {}", application, e.toString());
            return false;
        }
        LOG.warn("Deleted the logs of {}, to keep within {}", application, LogConfig.BUDGET);
        if (config.upload() && !finished.uploaded()) {
            reports.add(
                    application,
                    LogAggregationStatus.FAILED,
                    "The logs of %s on %s were deleted before their upload, to keep within %s."
                            .formatted(application, node.get(), LogConfig.BUDGET));
        }
        return true;
    }

    public List<Report> reports() {
        return reports.undelivered();
    }

    public void delivered(List<Report> delivered) {
        reports.delivered(delivered);
    }

    /** For the node's health report. */
    public List<String> troubles() {
        return Stream.concat(reports.oldestFailure().stream(), outlet.trouble().stream())
                .toList();
    }

    /** Waits a while for uploads. Those that take longer are left to the next agent. */
    public synchronized void awaitUploads(Duration limit) throws InterruptedException {
        long deadline = System.nanoTime() + limit.toNanos();
        while (config.upload() && !waiting.isEmpty() && deadline - System.nanoTime() > 0) {
            TimeUnit.NANOSECONDS.timedWait(this, deadline - System.nanoTime());
        }
    }

    private void startRolling(Running stay) {
        if (recovered && config.upload() && uploads.rolls(stay.bundle)) {
            timer.after(config.uploading().rollInterval().orElseThrow(), () -> roll(stay, FIRST_RETRY));
        }
    }

    private void roll(Running stay, Duration retry) {
        ApplicationId application = stay.bundle.application();
        boolean rolled = false;
        if (take(stay)) {
            try {
                uploads.roll(stay.bundle);
                reports.add(application, LogAggregationStatus.RUNNING, "");
                rolled = true;
            } catch (IOException | InterruptedException | RuntimeException | LinkageError e) {
                failed(application, e);
            } finally {
                putDown(application);
            }
        }
        if (rolled) {
            timer.after(config.uploading().rollInterval().orElseThrow(), () -> roll(stay, FIRST_RETRY));
        } else if (isCurrent(stay)) {
            timer.after(retry, () -> roll(stay, longer(retry)));
        }
    }

    /** An application that has come back and ended again has one record, for all of its logs. */
    private synchronized void schedule(Finished finished) {
        Finished earlier = waiting.put(finished.bundle().application(), finished);
        if (earlier != null && !earlier.name().equals(finished.name())) {
            shelf.remove(earlier.name());
        }
        Duration delay = config.upload()
                ? Duration.ZERO
                : Duration.between(Instant.now(), finished.at().plus(config.retention()));
        timer.after(delay, () -> dispose(finished, FIRST_RETRY));
    }

    private void dispose(Finished finished, Duration retry) {
        LogBundle bundle = finished.bundle();
        Finished left = finished;
        boolean taken = false;
        try {
            // Listed first: once the logs are in hand the application may come back, and its new containers must stay.
            SortedSet<ContainerId> containers = local.containersOf(bundle.owner(), bundle.application());
            taken = take(finished);
            if (taken) {
                left = dispose(finished, containers);
            }
        } catch (IOException | InterruptedException | RuntimeException | LinkageError e) {
            failed(bundle.application(), e);
        } finally {
            // Only now, or this failure could be reported after a drop's final word.
            if (taken) {
                putDown(bundle.application());
            }
        }
        Finished next = left;
        if (isCurrent(next)) {
            timer.after(retry, () -> dispose(next, longer(retry)));
        }
    }

    /** Returns the record as it now stands. The upload never waits for shipping; only the deletion does. */
    private Finished dispose(Finished finished, SortedSet<ContainerId> containers)
            throws IOException, InterruptedException {
        LogBundle bundle = finished.bundle();
        if (config.upload()) {
            if (!finished.uploaded()) {
                uploads.finish(bundle, containers);
            }
            reports.add(bundle.application(), LogAggregationStatus.SUCCEEDED, "");
        }
        if (bundle.wishes().ship() && !eraser.isShipped(bundle, containers)) {
            return config.upload() && !finished.uploaded() ? markUploaded(finished) : finished;
        }
        if (config.upload() && !deleteDelay.isZero()) {
            timer.after(deleteDelay, () -> eraser.tryDelete(bundle, containers));
        } else {
            eraser.tryDelete(bundle, containers);
        }
        forget(finished);
        return finished;
    }

    private void failed(ApplicationId application, Throwable cause) {
        if (cause instanceof InterruptedException) {
            Thread.currentThread().interrupt();
            return;
        }
        String failure = "The logs of %s are still on %s, and their upload will be tried again: %s"
                .formatted(application, node.get(), ExceptionUtils.getRootCauseMessage(cause));
        LOG.warn(failure);
        if (config.upload()) {
            reports.add(application, LogAggregationStatus.RUNNING_WITH_FAILURE, failure);
        }
    }

    private static Duration longer(Duration retry) {
        return ObjectUtils.min(retry.multipliedBy(2), SLOWEST_RETRY);
    }

    private synchronized Finished markUploaded(Finished finished) {
        Finished uploaded = new Finished(finished.bundle(), finished.at(), true);
        if (waiting.replace(finished.bundle().application(), finished, uploaded)) {
            shelf.tryPut(uploaded.name(), uploaded.toFields());
        }
        return uploaded;
    }

    private synchronized void forget(Finished finished) {
        if (waiting.remove(finished.bundle().application(), finished)) {
            shelf.remove(finished.name());
            notifyAll();
        }
    }

    private synchronized Optional<Finished> finished(ApplicationId application) {
        return Optional.ofNullable(waiting.get(application));
    }

    private synchronized boolean isCurrent(Finished finished) {
        return finished.equals(waiting.get(finished.bundle().application()));
    }

    private synchronized boolean isCurrent(Running stay) {
        return stay.equals(running.get(stay.bundle.application()));
    }

    /** An application can come back to a node after the agent was stopped, and then its logs must wait. */
    private synchronized boolean take(Finished finished) {
        ApplicationId application = finished.bundle().application();
        return isCurrent(finished) && !running.containsKey(application) && inHand.add(application);
    }

    private synchronized boolean take(Running stay) {
        return isCurrent(stay) && inHand.add(stay.bundle.application());
    }

    private synchronized void putDown(ApplicationId application) {
        inHand.remove(application);
    }

    @Override
    public void close() {
        timer.close();
    }
}
