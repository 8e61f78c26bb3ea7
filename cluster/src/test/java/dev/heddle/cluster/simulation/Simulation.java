package dev.heddle.cluster.simulation;

import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;

import dev.heddle.cluster.Command;
import dev.heddle.cluster.Time;
import dev.heddle.cluster.id.ApplicationKey;
import dev.heddle.cluster.id.ContainerKey;
import dev.heddle.cluster.model.ApplicationState;
import dev.heddle.cluster.model.ContainerInfo;
import dev.heddle.cluster.scenario.Given;
import dev.heddle.cluster.scenario.Invariants;
import dev.heddle.cluster.scenario.Job;
import dev.heddle.cluster.scenario.Scenario;
import dev.heddle.cluster.view.ApplicationStatus;
import dev.heddle.scheduler.queue.QueuePlan;
import dev.heddle.scheduler.queue.Tuning;
import dev.heddle.scheduler.resource.Resources;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.stream.Stream;

/** One cluster, or several behind routers, in which everything fails for a while, and then nothing does. One seed fixes the whole run. */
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

        /** The cluster that has taken it. */
        SimulatedCluster home;

        boolean acknowledged;
        boolean acknowledgedEnd;
        boolean killed;
    }

    final Network network;
    final Bug bug;
    final List<SimulatedCluster> clusters = new ArrayList<>();

    /** How many containers have reached a master from another cluster than its own. */
    int borrowed;

    private final SimulatedRouters routers;
    private final Map<String, SimulatedAgent> agents = new LinkedHashMap<>();
    private final Map<ApplicationKey, Work> works = new LinkedHashMap<>();
    private final Set<ContainerKey> granted = new HashSet<>();
    private long wallOffset;

    Simulation(long seed, Bug bug, int clusterCount) {
        this.bug = bug;
        network = new Network(seed);
        routers = new SimulatedRouters(this);
        for (int number = 0; number < clusterCount; number++) {
            clusters.add(new SimulatedCluster(
                    this, number, clusterCount == 1 ? network.random.nextInt(3, 7) : network.random.nextInt(2, 4)));
        }
        clusters.forEach(cluster -> cluster.agents.forEach(agent -> agents.put(agent.host, agent)));
    }

    /** Throws at the first thing that must not happen. */
    void run() {
        clusters.forEach(SimulatedCluster::begin);
        network.every(700 / Math.min(2, clusters.size()), () -> network.faulty, this::breakSomething);
        for (int number = 1; number <= APPLICATIONS; number++) {
            submitLater(new ApplicationKey(1, number));
        }
        while (network.now < FAULTS.toMillis()) {
            network.step();
        }
        network.faulty = false;
        clusters.forEach(SimulatedCluster::cancelDrains);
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

    SimulatedCluster cluster(String name) {
        return clusters.stream()
                .filter(cluster -> cluster.name.equals(name))
                .findAny()
                .orElseThrow();
    }

    void noteGrant(ContainerInfo container) {
        Invariants.require(granted.add(container.id()), () -> container.id() + " was granted twice");
    }

    void noteSubmission(ApplicationKey id, SimulatedCluster cluster) {
        Work work = works.get(id);
        Invariants.require(work.home == null || work.home == cluster, () -> id + " was submitted to two clusters");
        work.home = cluster;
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

    void managerStarted(SimulatedCluster cluster) {
        works.forEach((id, work) -> {
            if (work.home == cluster) {
                ApplicationStatus status = cluster.manager.shell.applications.get(id);
                Invariants.require(status != null || !work.acknowledged, () -> id + " was acknowledged, and is lost");
                Invariants.require(
                        !work.acknowledgedEnd || status.state().ended(), () -> id + " had ended, and lives again");
            }
        });
    }

    private void submitLater(ApplicationKey id) {
        SplittableRandom random = network.random;
        Work work = new Work();
        work.size = Given.size(random.nextInt(1, 5), random.nextInt(1, 3));
        work.tasksLeft = random.nextInt(1, 20 * clusters.size());
        works.put(id, work);
        Job job = Job.job(random.nextBoolean() ? "a" : "b").master(Given.gib(1)).attempts(1000, null);
        job = random.nextBoolean() ? job.keepingContainers() : job;
        Command.Submit submit = job.submit(id);
        network.after(
                random.nextLong(FAULTS.toMillis()),
                () -> network.every(
                        2000, () -> !work.acknowledged, () -> routers.submit(submit, () -> work.acknowledged = true)));
    }

    private void breakSomething() {
        SplittableRandom random = network.random;
        SimulatedAgent agent = List.copyOf(agents.values()).get(random.nextInt(agents.size()));
        SimulatedCluster cluster = agent.cluster;
        long millis = random.nextInt(4) == 0 ? random.nextInt(40_000) : random.nextInt(3_000);
        switch (random.nextInt(60)) {
            case 0, 1, 2 -> cluster.crashManager(millis);
            case 3 -> cluster.pausedUntil = network.now + millis;
            case 4, 5 -> cluster.storeFailsUntil = network.now + millis;
            case 6 -> wallOffset += random.nextInt(-3_600_000, 3_600_000);
            case 7, 8 -> agent.restart(random.nextBoolean(), millis);
            case 9, 10 -> cutOff(agent.host, millis);
            case 11 -> cluster.toggleDrain(agent.host, millis);
            case 12 -> kill(new ApplicationKey(1, random.nextInt(1, APPLICATIONS + 1)));
            case 13 -> cutOff(cluster.name, millis);
            default -> {}
        }
    }

    /** A cluster's name stands for its way to routers and to other clusters. */
    private void cutOff(String host, long millis) {
        network.cutOff.add(host);
        network.after(millis, () -> network.cutOff.remove(host));
    }

    private void kill(ApplicationKey id) {
        Work work = works.get(id);
        if (work.acknowledged) {
            work.killed = true;
            work.home.call(
                    "client",
                    up -> up.change(new Command.Kill(Scenario.OPERATOR, id, ""), () -> work.acknowledgedEnd = true));
        }
    }

    /** Null once every application has done its work or been killed, no stand-in is left, and the nodes are clean. */
    private String unfinished() {
        for (SimulatedCluster cluster : clusters) {
            if (cluster.manager == null) {
                return "the manager of %s is down".formatted(cluster.name);
            }
        }
        for (Map.Entry<ApplicationKey, Work> entry : works.entrySet()) {
            Work work = entry.getValue();
            ApplicationStatus status =
                    work.home == null ? null : work.home.manager.shell.applications.get(entry.getKey());
            boolean done = status != null
                    && status.containers() == 0
                    && (status.state() == ApplicationState.FINISHED
                            ? work.tasksLeft <= 0
                            : status.state() == ApplicationState.KILLED && work.killed);
            if (!done) {
                return "%s has %d tasks left: %s".formatted(entry.getKey(), work.tasksLeft, status);
            }
        }
        return Stream.concat(
                        clusters.stream()
                                .flatMap(cluster -> cluster.manager.shell.applications.values().stream())
                                .filter(status -> !status.state().ended() || status.containers() > 0)
                                .map(status -> "a stand-in is left: " + status),
                        agents.values().stream()
                                .filter(agent -> !agent.running.isEmpty() || !agent.files.isEmpty())
                                .map(agent -> "%s still runs %s and keeps the files of %s"
                                        .formatted(agent.host, agent.running.keySet(), agent.files)))
                .findFirst()
                .orElse(null);
    }
}
