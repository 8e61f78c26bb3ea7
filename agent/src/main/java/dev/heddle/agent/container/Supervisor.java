package dev.heddle.agent.container;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.heddle.agent.container.ContainerLifecycle.Effect;
import dev.heddle.agent.container.ContainerLifecycle.Event;
import dev.heddle.agent.files.Account;
import dev.heddle.agent.launch.LaunchRequest;
import dev.heddle.agent.launch.Workspaces;
import dev.heddle.agent.process.ContainerProcess;
import dev.heddle.agent.state.Shelf;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Owns this node's containers, and moves each through the {@link ContainerLifecycle}. Any thread may call it. Its one lock
 * is held for bookkeeping and for storing a record; everything slower is the {@link Runner}'s, which calls back.
 */
public final class Supervisor implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Supervisor.class);
    private static final int MAX_LIVE_CONTAINERS = 4096;

    private final Shelf shelf;
    private final Applications applications;
    private final Runner runner;
    private final Housekeeping housekeeping;
    private final Runnable onEnd;
    private final Map<ContainerId, Container> containers = new LinkedHashMap<>();
    private final AtomicLong launches = new AtomicLong();
    private final AtomicLong ends = new AtomicLong();
    private boolean leaving;
    private boolean closed;

    /**
     * Starts with no containers, until {@link #recover}.
     *
     * @param onEnd called under the lock each time that a container ends
     */
    public Supervisor(
            Shelf shelf, Applications applications, Runner runner, Housekeeping housekeeping, Runnable onEnd) {
        this.shelf = shelf;
        this.applications = applications;
        this.runner = runner;
        this.housekeeping = housekeeping;
        this.onEnd = onEnd;
    }

    /** Takes over from the last agent: adopts what it launched, and launches what it had only accepted. */
    public synchronized void recover(boolean machineRestarted) throws IOException {
        List<Container> stored = shelf.readAll(Container::from);
        applications.recover();
        housekeeping.recover(applications.owners(), machineRestarted);
        for (Container container : stored) {
            containers.put(container.grant.id(), container);
            if (container.state.isOver()) {
                runner.forget(container.grant);
                housekeeping.clearContainer(container.grant);
            } else {
                resume(container, machineRestarted);
            }
        }
        runner.releaseAllBut(live().filter(container -> container.process != null)
                .map(Container::name)
                .collect(toSet()));
    }

    private void resume(Container container, boolean machineRestarted) throws IOException {
        LaunchRequest request = requireNonNull(container.request);
        try {
            applications.admit(container.grant, request);
        } catch (RefusedException e) {
            throw new IllegalStateException(container.name() + " was accepted before", e);
        }
        applications.containerStarted(container.grant);
        container.lease = housekeeping.lease(container.grant);
        Optional<ContainerProcess> process = runner.adopt(container.grant);
        Ending stopReason = machineRestarted ? Ending.MACHINE_RESTARTED : container.ending;
        if (process.isPresent() && !machineRestarted) {
            request.resources().values().forEach(container.lease::retain);
            container.state = stopReason == null ? ContainerState.LAUNCHING : ContainerState.ABORTING;
            launched(container, process.get());
        } else if (stopReason == null) {
            fetch(container);
        } else {
            move(container, Event.FAILED, stopReason);
        }
    }

    /** Stores a container and begins to localise it. */
    public synchronized void start(Grant grant, LaunchRequest request) throws RefusedException {
        if (containers.containsKey(grant.id())) {
            throw new RefusedException("its token has been used before. Ask the manager for another container");
        }
        if (leaving || closed) {
            throw new RefusedException("the agent is shutting down");
        }
        if (live().count() >= MAX_LIVE_CONTAINERS) {
            throw new RefusedException("this node has " + MAX_LIVE_CONTAINERS + " containers, which is the limit");
        }
        Container container = new Container(grant, request);
        try {
            applications.admit(grant, request);
            shelf.put(container.name(), container.toFields());
        } catch (IOException e) {
            throw new RefusedException("the agent cannot store it (" + e + "). Mend the disk of heddle.data.dir");
        }
        LOG.info("Starting {} for {}", grant.id(), grant.user().name());
        containers.put(grant.id(), container);
        applications.containerStarted(grant);
        container.lease = housekeeping.lease(grant);
        fetch(container);
    }

    /** Returns whether the container is known. Stopping one that has ended does nothing. */
    public synchronized boolean stop(ContainerId id, Ending reason) {
        Container container = containers.get(id);
        if (container != null) {
            move(container, Event.STOP, reason);
        }
        return container != null;
    }

    /** Gives a live container the size in a newer token. */
    public synchronized void resize(Grant grant) throws RefusedException {
        Container container = containers.get(grant.id());
        if (container == null || container.state.isOver()) {
            throw new RefusedException("it is not running on this node");
        }
        Grant before = container.grant;
        if (grant.token().getVersion() <= before.token().getVersion()) {
            throw new RefusedException("it is at version %d, and this token is of version %d"
                    .formatted(before.token().getVersion(), grant.token().getVersion()));
        }
        if (container.process != null && !applySize(grant) && grant.memoryBytes() >= before.memoryBytes()) {
            throw new RefusedException("its limits cannot be changed. The agent's log has the cause");
        }
        container.grant = grant;
        container.growthPending = grant.memoryBytes() > before.memoryBytes() || grant.cores() > before.cores();
        store(container);
    }

    /** The kernel refuses to shrink a container below what it uses, and then the meter ends it. */
    private boolean applySize(Grant grant) {
        try {
            runner.resize(grant);
            return true;
        } catch (IOException e) {
            LOG.warn("Cannot put the new size of {} in force: {}", grant.id(), e.getMessage());
            return false;
        }
    }

    /** How many containers have been launched or adopted. It takes no lock. */
    public long launches() {
        return launches.get();
    }

    /** How many have ended. It takes no lock. */
    public long ends() {
        return ends.get();
    }

    /** Stops an application's containers, and once they have ended clears its folders and hands over its logs. */
    public synchronized void finish(ApplicationId application) {
        finish(application, Ending.APPLICATION_ENDED);
    }

    private void finish(ApplicationId application, Ending reason) {
        applications.beginFinishing(application);
        live().filter(of(application)).toList().forEach(container -> move(container, Event.STOP, reason));
        completeFinish(application);
    }

    private void completeFinish(ApplicationId application) {
        if (applications.isFinishing(application) && live().noneMatch(of(application))) {
            housekeeping.clearApplication(application, applications.finish(application));
            notifyAll();
        }
    }

    /** Accepts nothing more, ends everything, and waits a while for that. */
    public synchronized void evacuate(Duration limit) throws InterruptedException {
        leaving = true;
        applications.owners().keySet().forEach(application -> finish(application, Ending.AGENT_STOPPED));
        long deadline = System.nanoTime() + limit.toNanos();
        while (!applications.owners().isEmpty() && deadline - System.nanoTime() > 0) {
            TimeUnit.NANOSECONDS.timedWait(this, deadline - System.nanoTime());
        }
    }

    public synchronized Optional<ContainerView> container(ContainerId id) {
        return Optional.ofNullable(containers.get(id)).map(Container::view);
    }

    /** The live containers, and those whose end the manager has not acknowledged. */
    public synchronized List<ContainerView> containers() {
        return views(container -> container.state != ContainerState.RETIRED);
    }

    public synchronized Map<ApplicationId, Account> applications() {
        return applications.owners();
    }

    /**
     * What the next heartbeat must say.
     *
     * @param containers the live ones, and those whose end has not been delivered
     * @param grown those whose growth the manager waits to have confirmed
     */
    public record News(List<ContainerView> containers, List<ContainerView> grown) {}

    public synchronized News news() {
        return new News(
                views(container -> container.state != ContainerState.RETIRED && !container.endDelivered),
                views(container -> container.growthPending));
    }

    /** Notes that the manager has read this news, and forgets the containers that nobody will ask about again. */
    public synchronized void delivered(News news) {
        for (ContainerView told : news.containers()) {
            entry(told.grant().id())
                    .ifPresent(
                            container -> container.endDelivered = told.state().isOver());
        }
        for (ContainerView told : news.grown()) {
            entry(told.grant().id())
                    .filter(container -> container.grant.equals(told.grant()))
                    .ifPresent(container -> container.growthPending = false);
        }
        Instant now = Instant.now();
        for (Container container : List.copyOf(containers.values())) {
            if (container.endDelivered && !applications.has(container.grant.application())) {
                move(container, Event.ACKNOWLEDGED, null);
            }
            if (container.mayBeForgotten(now)) {
                containers.remove(container.grant.id());
                shelf.remove(container.name());
            }
        }
    }

    public synchronized void acknowledge(ContainerId id) {
        entry(id).ifPresent(container -> move(container, Event.ACKNOWLEDGED, null));
    }

    /** Makes every unacknowledged end news again, for a manager that has started afresh. */
    public synchronized void repeatEnds() {
        containers.values().forEach(container -> container.endDelivered = false);
    }

    private void fetch(Container container) {
        container.fetch = runner.fetch(
                container.grant,
                requireNonNull(container.request),
                requireNonNull(container.lease),
                fetched -> localized(container, fetched),
                ending -> move(container, Event.FAILED, ending));
    }

    private synchronized void localized(Container container, Workspaces.Fetched fetched) {
        container.fetched = fetched;
        move(container, Event.LOCALIZED, null);
        container.fetched = null;
    }

    private synchronized void launched(Container container, ContainerProcess process) {
        container.process = process;
        launches.incrementAndGet();
        if (container.grant.token().getVersion() > 0) {
            applySize(container.grant);
        }
        move(container, Event.LAUNCHED, null);
    }

    private synchronized void move(Container container, Event event, @Nullable Ending ending) {
        if (closed) {
            return;
        }
        ContainerLifecycle.Row row = ContainerLifecycle.move(container.state, event);
        container.state = row.to();
        row.effects().forEach(effect -> apply(effect, container, ending));
    }

    private void apply(Effect effect, Container container, @Nullable Ending ending) {
        switch (effect) {
            case LAUNCH ->
                runner.launch(
                        container.grant,
                        requireNonNull(container.request),
                        requireNonNull(container.fetched),
                        process -> launched(container, process),
                        failure -> move(container, Event.FAILED, failure));
            case WATCH ->
                runner.watch(
                        () -> grantOf(container),
                        requireNonNull(container.process),
                        exit -> move(container, Event.EXITED, exit));
            case CANCEL_FETCH -> requireNonNull(container.fetch).cancel(true);
            case KILL -> requireNonNull(container.process).kill();
            case NOTE_ENDING -> container.ending = requireNonNull(ending);
            case STORE -> store(container);
            case WIND_UP -> windUp(container);
        }
    }

    private void windUp(Container container) {
        Ending ending = requireNonNull(container.ending);
        LOG.info(
                "{} ended with status {}. {}",
                container.name(),
                ending.status(),
                ending.diagnostics().lines().findFirst().orElse(""));
        requireNonNull(container.lease).close();
        container.endedAt = Instant.now();
        container.growthPending = false;
        container.request = null;
        container.process = null;
        // Before the end is stored, or a crash would leave the container's logs without a verdict.
        applications.containerEnded(container.grant, ending);
        // Without its pid file, a container that is still stored as live would be launched again.
        if (store(container)) {
            runner.forget(container.grant);
        }
        ends.incrementAndGet();
        onEnd.run();
        housekeeping.clearContainer(container.grant);
        completeFinish(container.grant.application());
    }

    private synchronized Grant grantOf(Container container) {
        return container.grant;
    }

    private boolean store(Container container) {
        return shelf.tryPut(container.name(), container.toFields());
    }

    private Optional<Container> entry(ContainerId id) {
        return Optional.ofNullable(containers.get(id));
    }

    private Stream<Container> live() {
        return containers.values().stream().filter(container -> !container.state.isOver());
    }

    private static Predicate<Container> of(ApplicationId application) {
        return container -> container.grant.application().equals(application);
    }

    private List<ContainerView> views(Predicate<Container> wanted) {
        return containers.values().stream().filter(wanted).map(Container::view).toList();
    }

    /** Leaves every container as it is stored, for the next agent. */
    @Override
    public void close() {
        synchronized (this) {
            closed = true;
            live().filter(container -> container.state == ContainerState.LOCALIZING && container.fetch != null)
                    .forEach(container -> apply(Effect.CANCEL_FETCH, container, null));
        }
        runner.close();
    }
}
