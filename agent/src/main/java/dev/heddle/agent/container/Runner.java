package dev.heddle.agent.container;

import dev.heddle.agent.cache.ResourceCache;
import dev.heddle.agent.disk.Disks;
import dev.heddle.agent.isolation.Isolation;
import dev.heddle.agent.launch.LaunchRequest;
import dev.heddle.agent.launch.Workspaces;
import dev.heddle.agent.logs.Excerpt;
import dev.heddle.agent.logs.LocalLogs;
import dev.heddle.agent.meter.KernelKill;
import dev.heddle.agent.process.ContainerProcess;
import dev.heddle.agent.process.Launcher;
import dev.heddle.agent.process.Start;
import dev.heddle.agent.threads.Threads;
import java.io.IOException;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The slow steps of a container's life. Each runs on a thread of its own, and ends in exactly one of its callbacks. */
public final class Runner implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Runner.class);

    private final Workspaces workspaces;
    private final Isolation isolation;
    private final Launcher launcher;
    private final LocalLogs logs;
    private final Disks disks;
    private final ExecutorService threads = Threads.onDemand("container");

    public Runner(Workspaces workspaces, Isolation isolation, Launcher launcher, LocalLogs logs, Disks disks) {
        this.isolation = isolation;
        this.workspaces = workspaces;
        this.launcher = launcher;
        this.logs = logs;
        this.disks = disks;
    }

    Future<?> fetch(
            Grant grant,
            LaunchRequest request,
            ResourceCache.Lease lease,
            Consumer<Workspaces.Fetched> done,
            Consumer<Ending> failed) {
        Callable<Workspaces.Fetched> fetch = () -> {
            isolation.admit(grant.user(), request.environment());
            return workspaces.fetch(request, lease);
        };
        return threads.submit(() -> attempt(fetch, done, failed));
    }

    void launch(
            Grant grant,
            LaunchRequest request,
            Workspaces.Fetched fetched,
            Consumer<ContainerProcess> done,
            Consumer<Ending> failed) {
        String name = grant.id().toString();
        Callable<ContainerProcess> launch = () -> {
            Start start = isolation.confine(
                    grant.claim(),
                    request.environment(),
                    around -> workspaces.layOut(grant.id(), grant.user(), request, fetched, around));
            ContainerProcess process = launcher.launch(name, start);
            isolation.verify(grant.claim(), start);
            return process;
        };
        threads.execute(() -> attempt(launch, done, ending -> {
            isolation.release(name);
            failed.accept(ending);
        }));
    }

    void resize(Grant grant) throws IOException {
        isolation.resize(grant.claim());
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

    /** What the container held is free before anybody hears of its end. Its grant is asked for then, because it may have changed. */
    void watch(Supplier<Grant> grant, ContainerProcess process, Consumer<Ending> exited) {
        var unused = process.exitCode()
                .exceptionally(failure -> {
                    LOG.error("Lost track of {}", grant.get().id(), failure);
                    return OptionalInt.empty();
                })
                .thenAcceptAsync(
                        code -> {
                            Ending ending = ending(grant.get(), process, code);
                            isolation.release(grant.get().id().toString());
                            exited.accept(ending);
                        },
                        threads);
    }

    private Ending ending(Grant grant, ContainerProcess process, OptionalInt code) {
        return process.cgroup()
                .flatMap(cgroup -> KernelKill.of(
                        grant, cgroup, isolation.isInImage(grant.id().toString())))
                .orElseGet(() -> Ending.exited(code, excerpt(grant, code)));
    }

    private String excerpt(Grant grant, OptionalInt code) {
        try {
            return code.orElse(-1) == 0 ? "" : Excerpt.of(logs, grant.user(), grant.id());
        } catch (IOException | RuntimeException e) {
            return " Its logs cannot be read: " + e;
        }
    }

    Optional<ContainerProcess> adopt(Grant grant) throws IOException {
        String name = grant.id().toString();
        return launcher.adopt(name, isolation.cgroupOf(name), isolation.isInImage(name));
    }

    void releaseAllBut(Set<String> running) {
        isolation.releaseAllBut(running);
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
