package dev.heddle.cluster.simulation;

import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;

import dev.heddle.cluster.ClusterConfig;
import dev.heddle.cluster.Command;
import dev.heddle.cluster.Effect;
import dev.heddle.cluster.id.ApplicationKey;
import dev.heddle.cluster.id.AttemptKey;
import dev.heddle.cluster.id.ContainerKey;
import dev.heddle.cluster.id.NodeKey;
import dev.heddle.cluster.loan.Federation;
import dev.heddle.cluster.loan.Lent;
import dev.heddle.cluster.model.ContainerInfo;
import dev.heddle.cluster.model.Exit;
import dev.heddle.cluster.model.MasterAddress;
import dev.heddle.cluster.scenario.Given;
import dev.heddle.cluster.scenario.Invariants;
import dev.heddle.cluster.scenario.MemoryStore;
import dev.heddle.cluster.scenario.Shell;
import dev.heddle.scheduler.reason.RefusedException;
import dev.heddle.scheduler.resource.ResourceTypes;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;

/** One run of a manager: the real core, inside a small model of the daemon's sessions and journal. */
final class SimulatedManager {
    /** A reply to a heartbeat. With a negative id, it tells the agent to register again. */
    record Orders(int responseId, List<Effect> effects) {}

    /** The delivery is null where the master must register again. */
    record Reply(int responseId, Effect.Delivery delivery) {}

    private static final class NodeSession {
        Orders last = new Orders(0, List.of());
        List<Effect> outbox = new ArrayList<>();
        Set<ContainerKey> running = new LinkedHashSet<>();
        long heardAt;
    }

    private record Waiter(long writes, Runnable stored, Runnable failed) {}

    final Shell shell;
    final long run;

    private final Simulation world;
    private final SimulatedCluster cluster;
    private final Network network;
    private final MemoryStore store;
    private final Map<NodeKey, NodeSession> nodes = new LinkedHashMap<>();
    private final Set<AttemptKey> live = new HashSet<>();
    private final Map<AttemptKey, Reply> lastReplies = new HashMap<>();
    private final Map<ApplicationKey, Long> heardAt = new HashMap<>();
    private final List<Waiter> waiters = new ArrayList<>();

    SimulatedManager(Simulation world, SimulatedCluster cluster, long run) {
        this.cluster = cluster;
        this.world = world;
        this.run = run;
        network = world.network;
        store = cluster.store;
        List<SimulatedCluster> others =
                world.clusters.stream().filter(other -> other != cluster).toList();
        // Among clusters, masters and grants expire late, or a lender's expiry would hide what its borrower leaks.
        ClusterConfig config = Given.config(
                        ResourceTypes.STANDARD, ofSeconds(20), others.isEmpty() ? ofSeconds(20) : ofMinutes(3))
                .withEpoch(
                        world.bug == Bug.REUSES_ITS_EPOCH
                                ? 0
                                : world.bug == Bug.USES_ANOTHER_CLUSTERS_EPOCHS ? run : cluster.epochs.first() + run);
        shell = new Shell(config, Simulation.PLAN, store, this::carryOut);
        shell.recover(world.time());
        apply(new Command.Federate(new Federation(
                cluster.name,
                cluster.epochs,
                others.stream()
                        .map(other -> Federation.Member.lender(other.name))
                        .toList())));
        others.forEach(other -> new SimulatedLink(world, cluster, this, other));
    }

    boolean hasJustHeardFrom(ApplicationKey application) {
        return heardAt.containsKey(application) && network.now - heardAt.get(application) < 3000;
    }

    void tick() {
        Map<NodeKey, Long> silent = new HashMap<>();
        nodes.forEach((id, session) -> silent.put(id, network.now - session.heardAt));
        silent.values().removeIf(millis -> millis <= 3000);
        shell.apply(new Command.Tick(silent), world.time());
        Invariants.booksBalance(shell);
    }

    void commit(boolean fails) {
        store.commit(fails ? 0 : store.pending());
        List<Waiter> due = waiters.stream()
                .filter(waiter -> !fails || waiter.failed() != null)
                .toList();
        waiters.removeAll(due);
        due.forEach(waiter -> (waiter.writes() <= store.committed() ? waiter.stored() : waiter.failed()).run());
    }

    void submit(Command.Submit submit, Runnable acknowledge) {
        ApplicationKey id = submit.submission().id();
        world.noteSubmission(id, cluster);
        boolean isNew = !shell.applications.containsKey(id);
        apply(submit);
        if (world.bug == Bug.ACKNOWLEDGES_BEFORE_STORING) {
            acknowledge.run();
        }
        whenStored(acknowledge, () -> {
            if (isNew) {
                apply(new Command.Withdraw(id));
            }
        });
    }

    /** Acknowledges once it is stored; says nothing if it is refused, or the store fails. */
    void change(Command command, Runnable acknowledge) {
        try {
            apply(command);
            whenStored(acknowledge, () -> {});
        } catch (RefusedException refusal) {
            // The caller asks again.
        }
    }

    void register(Command.RegisterNode call) {
        NodeSession session = new NodeSession();
        session.heardAt = network.now;
        nodes.put(call.address().id(), session);
        call.running().forEach(container -> session.running.add(container.id()));
        apply(
                world.bug != Bug.DROPS_THE_CONTAINERS_THAT_A_NODE_REPORTS
                        ? call
                        : new Command.RegisterNode(
                                call.address(),
                                call.capacity(),
                                "",
                                null,
                                Map.of(),
                                List.of(),
                                call.exited(),
                                call.applications()));
    }

    Orders heartbeat(NodeKey node, int responseId, Set<ContainerKey> running, List<Exit> exits) {
        NodeSession session = nodes.get(node);
        if (session == null
                || (responseId != session.last.responseId() && responseId + 1 != session.last.responseId())) {
            return new Orders(-1, List.of());
        }
        session.heardAt = network.now;
        if (responseId + 1 == session.last.responseId()) {
            apply(new Command.NodeNews(node, List.of(), exits));
            return session.last;
        }
        List<Exit> ended = new ArrayList<>(exits);
        session.running.stream()
                .filter(id -> !running.contains(id)
                        && exits.stream().noneMatch(exit -> exit.container().equals(id)))
                .forEach(id -> ended.add(new Exit(id, Exit.ABORTED, "")));
        List<ContainerKey> started =
                running.stream().filter(id -> !session.running.contains(id)).toList();
        if (!started.isEmpty() || !ended.isEmpty()) {
            apply(new Command.NodeNews(node, started, ended));
        }
        session.running = running;
        session.last = new Orders(responseId + 1, session.outbox);
        session.outbox = new ArrayList<>();
        return session.last;
    }

    boolean accepts(AttemptKey token) {
        return live.contains(token);
    }

    /** Null if it is refused. */
    Effect.Registered register(AttemptKey attempt) {
        try {
            Effect.Registered welcome = shell.ask(
                    new Command.RegisterMaster(attempt, new MasterAddress("", -1, "")),
                    world.time(),
                    Effect.Registered.class);
            lastReplies.put(attempt, new Reply(0, null));
            apply(new Command.Settle());
            return welcome;
        } catch (RefusedException refusal) {
            return null;
        }
    }

    /** Null for a call that is out of sequence, or refused. */
    Reply allocate(int responseId, Command.Allocate call) {
        Reply last = lastReplies.get(call.attempt());
        if (last == null) {
            return new Reply(0, null);
        }
        boolean repeated = responseId + 1 == last.responseId();
        if (responseId != last.responseId() && !(repeated && world.bug == Bug.SERVES_A_REPEATED_CALL_AGAIN)) {
            return repeated ? last : null;
        }
        try {
            apply(call);
            Effect.Delivery delivery =
                    shell.ask(new Command.Collect(call.attempt()), world.time(), Effect.Delivery.class);
            delivery.granted().forEach(world::noteGrant);
            delivery.borrowed().stream()
                    .filter(lent -> !lent.running())
                    .map(Lent::info)
                    .forEach(world::noteGrant);
            world.borrowed += delivery.borrowed().size();
            heardAt.put(call.attempt().application(), network.now);
            lastReplies.put(call.attempt(), new Reply(responseId + 1, delivery));
            return lastReplies.get(call.attempt());
        } catch (RefusedException refusal) {
            return null;
        }
    }

    void apply(Command command) {
        shell.apply(command, world.time());
        shell.apply(new Command.Settle(), world.time());
        Invariants.nodesWithinCapacity(shell);
    }

    /** With no {@code failed}, it waits for as long as the store fails. */
    void whenStored(Runnable stored, Runnable failed) {
        waiters.add(new Waiter(store.committed() + store.pending(), stored, failed));
    }

    private void carryOut(Effect effect) {
        if (effect instanceof Effect.AttemptBegan began) {
            live.add(began.attempt());
        } else if (effect instanceof Effect.AttemptEnded ended) {
            live.remove(ended.attempt());
            lastReplies.remove(ended.attempt());
        } else if (effect instanceof Effect.LaunchMaster launch) {
            if (world.bug == Bug.LAUNCHES_BEFORE_STORING) {
                network.after(0, () -> launch(launch.container()));
            } else {
                whenStored(() -> launch(launch.container()), null);
            }
        } else if (effect instanceof Effect.NodeGone gone) {
            nodes.remove(gone.node());
        } else if (effect instanceof Effect.StopContainer stop) {
            tell(stop.node(), effect);
        } else if (effect instanceof Effect.AcknowledgeExit heard) {
            tell(heard.node(), effect);
        } else if (effect instanceof Effect.CleanUp cleanUp) {
            tell(cleanUp.node(), effect);
        }
    }

    private void tell(NodeKey node, Effect order) {
        Optional.ofNullable(nodes.get(node)).ifPresent(session -> session.outbox.add(order));
    }

    /** The first answer counts. With none in ten seconds the launch has failed, though the master may be running. */
    private void launch(ContainerInfo master) {
        AttemptKey attempt = master.id().attempt();
        if (cluster.manager != this
                || shell.cluster
                        .container(master.id())
                        .filter(current -> current.info() == master)
                        .isEmpty()) {
            return;
        }
        world.noteGrant(master);
        AtomicBoolean answered = new AtomicBoolean();
        Consumer<Boolean> answer = started -> {
            if (cluster.manager == this && !answered.getAndSet(true)) {
                apply(started ? new Command.MasterLaunched(attempt) : new Command.MasterLaunchFailed(attempt, ""));
            }
        };
        SimulatedAgent agent = world.agent(master);
        network.send(agent.host, () -> {
            boolean started = agent.start(master, run);
            network.send(agent.host, () -> answer.accept(started));
        });
        network.after(10_000, () -> answer.accept(false));
    }
}
