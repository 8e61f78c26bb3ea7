package dev.heddle.agent.logs;

import dev.heddle.agent.disk.Layout;
import dev.heddle.agent.files.Account;
import dev.heddle.agent.files.FreshTokens;
import dev.heddle.agent.logs.Custody.Running;
import dev.heddle.agent.state.Shelf;
import dev.heddle.agent.threads.Threads;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.SortedSet;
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

    private final LogConfig config;
    private final Duration deleteDelay;
    private final LocalLogs local;
    private final Roster roster;
    private final Outlet outlet;
    private final Custody custody;
    private final Supplier<NodeId> node;
    private final Uploads uploads;
    private final Eraser eraser;
    private final UploadReports reports = new UploadReports();
    private final Threads.Timer timer;

    /** Until then the roster lacks the containers that the last agent left running, and their logs would pass for complete. */
    private boolean recovered;

    public LogKeeper(LogConfig config, Duration deleteDelay, Configuration hadoop, Parts parts, Supplier<NodeId> node) {
        this.config = config;
        this.deleteDelay = deleteDelay;
        this.node = node;
        local = parts.local();
        roster = parts.roster();
        outlet = parts.outlet();
        custody = new Custody(parts.shelf());
        uploads = new Uploads(config.uploading(), hadoop, parts, node);
        eraser = new Eraser(local, roster, outlet);
        timer = new Threads.Timer("logs", config.uploading().threads());
    }

    /** Takes up what an earlier agent left. Call it once the running applications and their containers have been opened. */
    public synchronized void recover() throws IOException {
        custody.recover();
        recovered = true;
        eraser.forgetContainers(
                container -> ownerOf(Layout.applicationOf(container)).isEmpty());
        List<Finished> ended = custody.finished();
        ended.forEach(this::schedule);
        custody.running().forEach(this::startRolling);
        Stream.concat(
                        custody.running().stream().map(stay -> stay.bundle),
                        ended.stream().map(Finished::bundle))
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
        Running stay = new Running(bundle, config.uploading().policy().forApplication(bundle));
        if (custody.begin(stay)) {
            startRolling(stay);
        }
    }

    /** Notes a container of an open application, before it has a log folder. */
    public synchronized void containerStarted(ContainerId container, boolean isMaster) {
        Running stay = custody.running(Layout.applicationOf(container)).orElse(null);
        if (stay != null) {
            roster.started(container, stay.policy.keeps(container, isMaster, 0));
            if (stay.bundle.wishes().ship()) {
                outlet.follow(stay.bundle.owner(), container);
            }
        }
    }

    public synchronized void containerEnded(ContainerId container, boolean isMaster, int status) {
        Running stay = custody.running(Layout.applicationOf(container)).orElse(null);
        roster.ended(container, stay == null || !config.upload() || stay.policy.keeps(container, isMaster, status));
    }

    /** Takes over the logs of an application that has no process left here. Returns whether that is stored. */
    public synchronized boolean finish(LogBundle bundle) {
        Finished finished = new Finished(bundle, Instant.now(), false);
        boolean stored = custody.end(finished);
        schedule(finished);
        return stored;
    }

    /** Whose logs these are, if they are still on this node. */
    public Optional<Account> ownerOf(ApplicationId application) {
        return bundleOf(application).map(LogBundle::owner);
    }

    /** Applications that have ended here, and whose tokens an upload still needs. */
    public List<ApplicationId> awaitingUpload() {
        return custody.finished().stream()
                .filter(finished -> config.upload() && !finished.uploaded())
                .map(finished -> finished.bundle().application())
                .toList();
    }

    public Optional<LogBundle> bundleOf(ApplicationId application) {
        return custody.bundleOf(application);
    }

    /** Nothing, unless the container's application is running here and rolls its logs. */
    public Optional<RolledLogs> rolled(ContainerId container) {
        return custody.running(Layout.applicationOf(container))
                .filter(stay -> config.upload() && uploads.rolls(stay.bundle))
                .map(stay -> uploads.rolled(stay.bundle, container));
    }

    List<Custody.Held> held() {
        return custody.held();
    }

    /** Deletes an ended application's logs for good. Returns false if they are being uploaded just now. */
    boolean drop(ApplicationId application) {
        Finished finished = custody.finished(application).orElse(null);
        if (finished == null) {
            return false;
        }
        try {
            SortedSet<ContainerId> containers =
                    local.containersOf(finished.bundle().owner(), application);
            if (!custody.take(finished)) {
                return false;
            }
            try {
                eraser.delete(finished.bundle(), containers);
                custody.forget(finished);
            } finally {
                custody.putDown(application);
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
    public void awaitUploads(Duration limit) throws InterruptedException {
        if (config.upload()) {
            custody.awaitForgotten(limit);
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
        if (custody.take(stay)) {
            try {
                uploads.roll(stay.bundle);
                reports.add(application, LogAggregationStatus.RUNNING, "");
                rolled = true;
            } catch (IOException | InterruptedException | RuntimeException | LinkageError e) {
                failed(application, e);
            } finally {
                custody.putDown(application);
            }
        }
        if (rolled) {
            timer.after(config.uploading().rollInterval().orElseThrow(), () -> roll(stay, FIRST_RETRY));
        } else if (custody.isCurrent(stay)) {
            timer.after(retry, () -> roll(stay, longer(retry)));
        }
    }

    private void schedule(Finished finished) {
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
            taken = custody.take(finished);
            if (taken) {
                left = dispose(finished, containers);
            }
        } catch (IOException | InterruptedException | RuntimeException | LinkageError e) {
            failed(bundle.application(), e);
        } finally {
            // Only now, or this failure could be reported after a drop's final word.
            if (taken) {
                custody.putDown(bundle.application());
            }
        }
        Finished next = left;
        if (custody.isCurrent(next)) {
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
            return config.upload() && !finished.uploaded() ? custody.markUploaded(finished) : finished;
        }
        if (config.upload() && !deleteDelay.isZero()) {
            timer.after(deleteDelay, () -> eraser.tryDelete(bundle, containers));
        } else {
            eraser.tryDelete(bundle, containers);
        }
        custody.forget(finished);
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

    @Override
    public void close() {
        timer.close();
    }
}
