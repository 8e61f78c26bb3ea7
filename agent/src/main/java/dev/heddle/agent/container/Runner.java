package dev.heddle.agent.container;

import dev.heddle.agent.cache.ResourceCache;
import dev.heddle.agent.disk.Disks;
import dev.heddle.agent.launch.LaunchRequest;
import dev.heddle.agent.launch.Workspaces;
import dev.heddle.agent.logs.Excerpt;
import dev.heddle.agent.logs.LocalLogs;
import dev.heddle.agent.process.ContainerProcess;
import dev.heddle.agent.process.Launcher;
import dev.heddle.agent.threads.Threads;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The slow steps of a container's life. Each runs on a thread of its own, and ends in exactly one of its callbacks. */
public final class Runner implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Runner.class);

    private final Workspaces workspaces;
    private final Launcher launcher;
    private final LocalLogs logs;
    private final Disks disks;
    private final ExecutorService threads = Threads.onDemand("container");

    public Runner(Workspaces workspaces, Launcher launcher, LocalLogs logs, Disks disks) {
        this.workspaces = workspaces;
        this.launcher = launcher;
        this.logs = logs;
        this.disks = disks;
    }

    Future<?> fetch(
            LaunchRequest request,
            ResourceCache.Lease lease,
            Consumer<Workspaces.Fetched> done,
            Consumer<Ending> failed) {
        return threads.submit(() -> attempt(() -> workspaces.fetch(request, lease), done, failed));
    }

    void launch(
            Grant grant,
            LaunchRequest request,
            Workspaces.Fetched fetched,
            Consumer<ContainerProcess> done,
            Consumer<Ending> failed) {
        Callable<ContainerProcess> launch = () -> {
            Path script = workspaces.layOut(grant.id(), grant.user(), request, fetched);
            return launcher.launch(grant.id().toString(), grant.user(), script);
        };
        threads.execute(() -> attempt(launch, done, failed));
    }

    private <T> void attempt(Callable<T> step, Consumer<T> done, Consumer<Ending> failed) {
        T result;
        try {
            result = step.call();
        } catch (Exception | Error e) {
            // A failure is often the first sign of a bad disk. A cancelled step's thread cannot probe one.
            if (!Thread.currentThread().isInterrupted()) {
                disks.check();
            }
            String why = e.getClass() == IOException.class ? e.getMessage() : e.toString();
            failed.accept(Ending.neverLaunched(!disks.areEnough(), String.valueOf(why)));
            return;
        }
        done.accept(result);
    }

    void watch(Grant grant, ContainerProcess process, Consumer<Ending> exited) {
        var unused = process.exitCode()
                .exceptionally(failure -> {
                    LOG.error("Lost track of {}", grant.id(), failure);
                    return OptionalInt.empty();
                })
                .thenAcceptAsync(code -> exited.accept(Ending.exited(code, excerpt(grant, code))), threads);
    }

    private String excerpt(Grant grant, OptionalInt code) {
        try {
            return code.orElse(-1) == 0 ? "" : Excerpt.of(logs, grant.user(), grant.id());
        } catch (IOException | RuntimeException e) {
            return " Its logs cannot be read: " + e;
        }
    }

    Optional<ContainerProcess> adopt(Grant grant) throws IOException {
        return launcher.adopt(grant.id().toString());
    }

    void forget(Grant grant) {
        launcher.forget(grant.id().toString());
    }

    /** Lets launches in progress write their pid files, so that the next agent does not launch them again. */
    @Override
    public void close() {
        threads.shutdown();
        try {
            if (!threads.awaitTermination(1, TimeUnit.SECONDS)) {
                LOG.warn("Stopping with a download or launch unfinished");
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        launcher.close();
    }
}
