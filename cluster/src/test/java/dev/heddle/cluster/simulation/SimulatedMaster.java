package dev.heddle.cluster.simulation;

import dev.heddle.cluster.Command;
import dev.heddle.cluster.Effect;
import dev.heddle.cluster.id.ContainerKey;
import dev.heddle.cluster.loan.Lent;
import dev.heddle.cluster.model.ContainerInfo;
import dev.heddle.cluster.model.Exit;
import dev.heddle.cluster.model.Verdict;
import dev.heddle.cluster.scenario.Given;
import dev.heddle.scheduler.ask.AskRow;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/**
 * A master that runs tasks until enough have succeeded. It has no timeout of its own for a task, so a grant or an end that
 * the manager fails to deliver hangs it, and the simulation finds that.
 */
final class SimulatedMaster {
    private final Simulation world;
    private final Network network;
    private final SimulatedAgent agent;
    private final ContainerKey id;
    private final Simulation.Work work;
    private final Map<ContainerKey, SimulatedAgent> tasks = new LinkedHashMap<>();
    private final Set<ContainerKey> unwanted = new LinkedHashSet<>();

    /** The run of the manager that it is registered with, or -1. */
    private long run = -1;

    private int responseId;

    /** Repeated as it is until it has been answered. */
    private Command.Allocate underWay;

    SimulatedMaster(Simulation world, SimulatedAgent agent, ContainerInfo container) {
        this.world = world;
        this.agent = agent;
        network = world.network;
        id = container.id();
        work = world.masterStarted(id);
        network.every(1000, () -> agent.running.containsKey(id), this::act);
    }

    private void act() {
        if (network.chance(0.005)) {
            agent.end(id, 1);
        } else if (run < 0) {
            call(this::register);
        } else if (work.tasksLeft <= 0 && underWay == null) {
            call(this::finish);
        } else {
            if (underWay == null) {
                AskRow ask = Given.containers(Math.max(0, work.tasksLeft - tasks.size()), work.size);
                underWay = new Command.Allocate(
                        id.attempt(), 0, List.of(ask), List.copyOf(unwanted), List.of(), List.of());
            }
            Command.Allocate request = underWay;
            int sentId = responseId;
            call(manager -> allocate(manager, sentId, request));
        }
    }

    private void call(Consumer<SimulatedManager> request) {
        agent.cluster.call(agent.host, manager -> {
            if (manager.accepts(id.attempt())) {
                request.accept(manager);
            } else {
                reply(() -> agent.end(id, 1));
            }
        });
    }

    private void reply(Runnable delivery) {
        network.send(agent.host, () -> {
            if (agent.running.containsKey(id)) {
                delivery.run();
            }
        });
    }

    /** If the reply is lost it is refused the next time, as in YARN, and exits. */
    private void register(SimulatedManager manager) {
        Effect.Registered welcome = manager.register(id.attempt());
        reply(() -> {
            if (welcome == null && run < 0) {
                agent.end(id, 1);
            } else if (welcome != null && run != manager.run) {
                run = manager.run;
                responseId = 0;
                underWay = null;
                // No manager can tell it of what an earlier one knew alone: a node that was lost, or a release.
                tasks.entrySet().removeIf(task -> !task.getValue().running.containsKey(task.getKey()));
                unwanted.addAll(tasks.keySet());
                tasks.clear();
                welcome.survivors().forEach(survivor -> tasks.put(survivor.id(), world.agent(survivor)));
                welcome.borrowed().forEach(survivor -> tasks.put(survivor.info().id(), world.agent(survivor.info())));
            }
        });
    }

    private void allocate(SimulatedManager manager, int sentId, Command.Allocate request) {
        SimulatedManager.Reply answer = manager.allocate(sentId, request);
        reply(() -> {
            if (answer == null || request != underWay) {
                return;
            }
            underWay = null;
            if (answer.delivery() == null) {
                run = -1;
                return;
            }
            responseId = answer.responseId();
            for (Exit exit : answer.delivery().ended()) {
                unwanted.remove(exit.container());
                work.tasksLeft -= tasks.remove(exit.container()) != null && exit.status() == 0 ? 1 : 0;
            }
            answer.delivery().survivors().forEach(survivor -> unwanted.add(survivor.id()));
            answer.delivery().granted().forEach(grant -> launch(grant, manager.run));
            for (Lent lent : answer.delivery().borrowed()) {
                if (lent.running()) {
                    unwanted.add(lent.info().id());
                } else {
                    launch(lent.info(), lent.info().id().epoch() % SimulatedCluster.EPOCHS);
                }
            }
        });
    }

    private void launch(ContainerInfo grant, long grantedBy) {
        SimulatedAgent node = world.agent(grant);
        if (tasks.size() < work.tasksLeft && !network.chance(0.05) && node.start(grant, grantedBy)) {
            tasks.put(grant.id(), node);
        } else {
            unwanted.add(grant.id());
        }
    }

    private void finish(SimulatedManager manager) {
        if (manager.run != run) {
            reply(() -> run = run == manager.run ? run : -1);
            return;
        }
        manager.change(new Command.FinishMaster(id.attempt(), Verdict.SUCCEEDED, "", ""), () -> {
            work.acknowledgedEnd = true;
            reply(() -> agent.end(id, 0));
        });
    }
}
