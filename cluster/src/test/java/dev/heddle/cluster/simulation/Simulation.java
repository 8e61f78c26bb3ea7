package dev.heddle.cluster.simulation;

import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;

import dev.heddle.cluster.Command;
import dev.heddle.cluster.Time;
import dev.heddle.cluster.id.ApplicationKey;
import dev.heddle.cluster.id.ContainerKey;
import dev.heddle.cluster.model.ApplicationState;
import dev.heddle.cluster.model.ContainerInfo;
import dev.heddle.cluster.model.Durable;
import dev.heddle.cluster.model.NodeOverride;
import dev.heddle.cluster.scenario.Given;
import dev.heddle.cluster.scenario.Invariants;
import dev.heddle.cluster.scenario.Job;
import dev.heddle.cluster.scenario.MemoryStore;
import dev.heddle.cluster.scenario.Scenario;
import dev.heddle.cluster.view.ApplicationStatus;
import dev.heddle.scheduler.queue.QueuePlan;
import dev.heddle.scheduler.queue.Tuning;
import dev.heddle.scheduler.resource.Resources;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.Consumer;

/** A cluster in which everything fails for a while, and then nothing does. One seed fixes the whole run. */
final class Simulation {
    static final QueuePlan PLAN = QueuePlan.of(
            Given.queue(
                            "root",
                            Given.queue("a").guaranteed(50).mastersShare(0.3).preempts(),
                            Given.queue("b").atMost(75).mastersShare(0.3).preempts())
                    .spec(),
            Given.TUNING.with(
                    Tuning.Locality.NO_WAIT,
                    Tuning.Packing.DEFAULT,
                    new Tuning.Preempting(Tuning.Preempting.Mode.ON, ofSeconds(2), 0)));

    private static final Duration FAULTS = ofMinutes(3);
    private static final Duration PATIENCE = ofMinutes(30);
    private static final int APPLICATIONS = 12;

    /** What one application has to do, and what its user has been told. */
    static final class Work {
        Resources size;
        int tasksLeft;
        boolean acknowledged;
        boolean acknowledgedEnd;
        boolean killed;
    }

    final Network network;
    final Bug bug;
    final MemoryStore store = new MemoryStore();

    /** Null while it is down. */
    SimulatedManager manager;

    private final Map<String, SimulatedAgent> agents = new LinkedHashMap<>();
    private final Map<ApplicationKey, Work> works = new LinkedHashMap<>();
    private final Set<ContainerKey> granted = new HashSet<>();

    private final Set<String> drained = new HashSet<>();
    private long runs;
    private long wallOffset;
    private long pausedUntil;
    private long storeFailsUntil;

    Simulation(long seed, Bug bug) {
        this.bug = bug;
        network = new Network(seed);
        for (int node = network.random.nextInt(3, 7); node > 0; node--) {
            agents.put("node" + node, new SimulatedAgent(this, "node" + node));
        }
    }

    /** Throws at the first thing that must not happen. */
    void run() {
        startManager();
        network.every(1000, () -> true, () -> whenUp(SimulatedManager::tick));
        network.every(200, () -> true, () -> whenUp(up -> up.commit(network.now < storeFailsUntil)));
        network.every(700, () -> network.faulty, this::breakSomething);
        for (int number = 1; number <= APPLICATIONS; number++) {
            submitLater(new ApplicationKey(1, number));
        }
        while (network.now < FAULTS.toMillis()) {
            network.step();
        }
        heal();
        long deadline = network.now + PATIENCE.toMillis();
        for (String unfinished = unfinished(); unfinished != null; unfinished = unfinished()) {
            String what = unfinished;
            Invariants.require(network.now < deadline, () -> "long after the faults have stopped, " + what);
            for (long until = network.now + 1000; network.now < until; ) {
                network.step();
            }
        }
    }

    Time time() {
        return new Time(1_000_000_000 + network.now + wallOffset, network.now);
    }

    SimulatedAgent agent(ContainerInfo container) {
        return agents.get(container.node().id().host());
    }

    void call(String host, Consumer<SimulatedManager> request) {
        SimulatedManager dialled = manager;
        network.send(
                host,
                () -> whenUp(up -> {
                    if (up == dialled) {
                        request.accept(up);
                    }
                }));
    }

    void noteGrant(ContainerInfo container) {
        Invariants.require(granted.add(container.id()), () -> container.id() + " was granted twice");
    }

    Work masterStarted(ContainerKey id) {
        long masters = agents.values().stream()
                .flatMap(agent -> agent.running.values().stream())
                .filter(container ->
                        container.master() && container.id().attempt().equals(id.attempt()))
                .count();
        Invariants.require(masters == 1, () -> id.attempt() + " has two masters");
        return works.get(id.application());
    }

    private void whenUp(Consumer<SimulatedManager> action) {
        if (manager != null && network.now >= pausedUntil) {
            action.accept(manager);
        }
    }

    private void startManager() {
        manager = new SimulatedManager(this, runs++);
        works.forEach((id, work) -> {
            ApplicationStatus status = manager.shell.applications.get(id);
            Invariants.require(status != null || !work.acknowledged, () -> id + " was acknowledged, and is lost");
            Invariants.require(
                    !work.acknowledgedEnd || status.state().ended(), () -> id + " had ended, and lives again");
        });
    }

    private void submitLater(ApplicationKey id) {
        SplittableRandom random = network.random;
        Work work = new Work();
        work.size = Given.size(random.nextInt(1, 5), random.nextInt(1, 3));
        work.tasksLeft = random.nextInt(1, 20);
        works.put(id, work);
        Job job = Job.job(random.nextBoolean() ? "a" : "b").master(Given.gib(1)).attempts(1000, null);
        job = random.nextBoolean() ? job.keepingContainers() : job;
        Command.Submit submit = job.submit(id);
        network.after(
                random.nextLong(FAULTS.toMillis()),
                () -> network.every(
                        2000,
                        () -> !work.acknowledged,
                        () -> call("client", up -> up.submit(submit, () -> work.acknowledged = true))));
    }

    private void breakSomething() {
        SplittableRandom random = network.random;
        SimulatedAgent agent = List.copyOf(agents.values()).get(random.nextInt(agents.size()));
        long millis = random.nextInt(4) == 0 ? random.nextInt(40_000) : random.nextInt(3_000);
        switch (random.nextInt(60)) {
            case 0, 1, 2 -> crashManager(millis);
            case 3 -> pausedUntil = network.now + millis;
            case 4, 5 -> storeFailsUntil = network.now + millis;
            case 6 -> wallOffset += random.nextInt(-3_600_000, 3_600_000);
            case 7, 8 -> agent.restart(random.nextBoolean(), millis);
            case 9, 10 -> {
                network.cutOff.add(agent.host);
                network.after(millis, () -> network.cutOff.remove(agent.host));
            }
            case 11 ->
                setDrain(agent.host, drained.add(agent.host) ? Long.valueOf(time().wallMillis() + millis) : null);
            case 12 -> kill(new ApplicationKey(1, random.nextInt(1, APPLICATIONS + 1)));
            default -> {}
        }
    }

    /** Any number of the writes that were under way may have landed, even a part of one command's. */
    private void crashManager(long millis) {
        if (manager != null) {
            store.commit(network.random.nextInt(store.pending() + 1));
            store.dropPending();
            manager = null;
            network.after(millis, this::startManager);
        }
    }

    private void kill(ApplicationKey id) {
        Work work = works.get(id);
        if (work.acknowledged) {
            work.killed = true;
            call(
                    "client",
                    up -> up.change(new Command.Kill(Scenario.OPERATOR, id, ""), () -> work.acknowledgedEnd = true));
        }
    }

    private void setDrain(String host, Long deadline) {
        whenUp(up -> up.change(
                new Command.ChangeNodes(settings -> {
                    Map<String, NodeOverride> overrides = new HashMap<>(settings.overrides());
                    overrides.put(host, NodeOverride.NONE.withDrainDeadline(deadline));
                    return new Durable.NodeSettings(Map.of(), overrides);
                }),
                () -> {
                    if (deadline == null) {
                        drained.remove(host);
                    }
                }));
    }

    private void heal() {
        network.faulty = false;
        network.every(1000, () -> !drained.isEmpty(), () -> agents.keySet().forEach(host -> setDrain(host, null)));
    }

    /** Null once every application has done its work or been killed, and the nodes are clean. */
    private String unfinished() {
        if (manager == null) {
            return "the manager is down";
        }
        for (Map.Entry<ApplicationKey, Work> entry : works.entrySet()) {
            ApplicationStatus status = manager.shell.applications.get(entry.getKey());
            Work work = entry.getValue();
            boolean done = status != null
                    && status.containers() == 0
                    && (status.state() == ApplicationState.FINISHED
                            ? work.tasksLeft <= 0
                            : status.state() == ApplicationState.KILLED && work.killed);
            if (!done) {
                return "%s has %d tasks left: %s".formatted(entry.getKey(), work.tasksLeft, status);
            }
        }
        return agents.values().stream()
                .filter(agent -> !agent.running.isEmpty() || !agent.files.isEmpty())
                .map(agent -> "%s still runs %s and keeps the files of %s"
                        .formatted(agent.host, agent.running.keySet(), agent.files))
                .findFirst()
                .orElse(null);
    }
}
