package dev.heddle.cluster;

import dev.heddle.cluster.id.ApplicationKey;
import dev.heddle.cluster.id.ContainerKey;
import dev.heddle.cluster.id.NodeKey;
import dev.heddle.cluster.lifecycle.NodeLifecycle;
import dev.heddle.cluster.model.AttemptState;
import dev.heddle.cluster.model.ContainerState;
import dev.heddle.cluster.model.Durable;
import dev.heddle.cluster.view.ContainerStatus;
import dev.heddle.cluster.view.Survey;
import dev.heddle.scheduler.Scheduler;
import dev.heddle.scheduler.Sketch;
import dev.heddle.scheduler.Workers;
import dev.heddle.scheduler.queue.Caller;
import dev.heddle.scheduler.queue.QueuePlan;
import dev.heddle.scheduler.reason.Reason;
import dev.heddle.scheduler.reason.RefusedException;
import dev.heddle.scheduler.view.Load;
import dev.heddle.scheduler.view.QueueStatus;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The whole state of a cluster, and the one way to change it. One thread calls it. The manager, the simulator and the
 * fault tests all drive this same class.
 */
public final class Cluster {
    private final Turn turn = new Turn();
    private final Publisher publisher = new Publisher(turn);
    private final NodeRoll nodeRoll = new NodeRoll();
    private final Scheduler scheduler;
    private final Roll roll;
    private final Containers containers;
    private final Decisions decisions;
    private final Nodes nodes;
    private final Overrides overrides;
    private final Quarantine quarantine;
    private final Census census;
    private final SafeMode safeMode;
    private final Reasons reasons;
    private final Recovery recovery;
    private final Expiry expiry;
    private final Requests requests;
    private final Masters masters;
    private final Agents agents;
    private final Borrowing borrowing;
    private final Lending lending;

    public Cluster(ClusterConfig config, QueuePlan plan, Durable.NodeSettings settings, Workers workers) {
        scheduler = new Scheduler(config.types(), plan, config.heartbeat(), workers);
        roll = new Roll(config.maxEndedApplications(), publisher);
        containers = new Containers(scheduler, roll, config, turn);
        Retries retries = new Retries(scheduler.machines(), config, turn);
        Attempts attempts = new Attempts(scheduler, containers, retries, publisher, turn);
        Applications applications =
                new Applications(scheduler, roll, attempts, containers, retries, nodeRoll, publisher, turn);
        decisions = new Decisions(scheduler.resizer(), applications, attempts, containers, config.types(), turn);
        nodes = new Nodes(scheduler.machines(), nodeRoll, roll, applications, containers, config.types(), turn);
        census = new Census(nodeRoll, nodes, turn);
        overrides = new Overrides(settings, scheduler, nodeRoll, nodes, roll, turn);
        quarantine = new Quarantine(nodeRoll, nodes, config.quarantine(), turn);
        safeMode = new SafeMode(nodeRoll, config.safeMode(), turn);
        borrowing = new Borrowing(scheduler.overflow(), roll, safeMode, config.nodeExpiry(), turn);
        reasons = new Reasons(
                scheduler, roll, nodeRoll, safeMode, new LoanReasons(borrowing, scheduler.overflow()), publisher);
        recovery = new Recovery(scheduler, roll, applications, attempts, containers, config.epoch(), turn);
        expiry = new Expiry(scheduler, roll, nodeRoll, applications, containers, nodes, census, config, turn);
        requests = new Requests(scheduler, roll, applications, attempts, reasons, nodeRoll, publisher, config, turn);
        masters = new Masters(
                scheduler,
                roll,
                applications,
                attempts,
                containers,
                decisions,
                nodeRoll,
                quarantine,
                borrowing,
                publisher,
                config.epoch(),
                turn);
        lending = new Lending(
                scheduler,
                roll,
                nodeRoll,
                requests,
                applications,
                masters,
                containers,
                decisions,
                safeMode,
                config,
                turn);
        agents = new Agents(
                scheduler,
                nodeRoll,
                nodes,
                overrides,
                quarantine,
                recovery,
                roll,
                applications,
                containers,
                config.types(),
                turn);
    }

    /** Takes up what is stored, before any command. It publishes every application, and the queues. */
    public List<Effect> recover(
            List<Durable.ApplicationRecord> applications,
            List<Durable.AttemptRecord> attempts,
            Durable.Census known,
            Time now) {
        begin(now);
        recovery.restore(applications, attempts);
        census.begin(known);
        safeMode.begin(
                known,
                roll.live().stream()
                        .anyMatch(application -> application.attempts.size() > 1
                                || application.attempt().state() != AttemptState.SCHEDULED));
        publisher.flush();
        publishQueues();
        return turn.end();
    }

    /**
     * Applies one command.
     *
     * @throws RefusedException if it is refused; nothing has changed then. Any other exception is a broken invariant, after
     *     which this cluster must not be used.
     */
    public List<Effect> apply(Command command, Time now) {
        begin(now);
        if (!applyFromMaster(command)
                && !applyFromAgent(command)
                && !applyFromWriter(command)
                && !applyFromUser(command)
                && !applyBetweenClusters(command)) {
            throw new IllegalStateException("nothing handles " + command);
        }
        return turn.end();
    }

    /** A page of the application's live containers, borrowed ones included, in the order of their ids. */
    public List<ContainerStatus> containers(ApplicationKey application, @Nullable ContainerKey after, int limit) {
        Application holder = roll.get(application);
        return Stream.concat(
                        holder.containers.live().stream()
                                .map(container -> new ContainerStatus(container.info, container.state)),
                        Stream.ofNullable(holder.debts).flatMap(Debts::holdings).map(Loan.Holding::status))
                .filter(container -> after == null || container.info().id().compareTo(after) > 0)
                .sorted(Comparator.comparing(container -> container.info().id()))
                .limit(limit)
                .toList();
    }

    /** A node's live containers, in the order of their ids; none for a node that is unknown. */
    public List<ContainerStatus> containersOn(NodeKey id) {
        return Stream.ofNullable(nodeRoll.find(id))
                .flatMap(node -> node.containers().stream())
                .sorted(Comparator.comparing(container -> container.info.id()))
                .map(container -> new ContainerStatus(container.info, container.state))
                .toList();
    }

    /** Empty unless it is live. It may be borrowed. */
    public Optional<ContainerStatus> container(ContainerKey id) {
        return Optional.ofNullable(containers.find(id))
                .filter(container -> container.state != ContainerState.ENDED)
                .map(container -> new ContainerStatus(container.info, container.state))
                .or(() -> borrowing.find(id).map(Loan.Holding::status));
    }

    /** The same, for what takes its agent. One that is borrowed is refused, with the cluster to ask. */
    public Optional<ContainerStatus> ownContainer(ContainerKey id) {
        borrowing.find(id).ifPresent(holding -> {
            throw new RefusedException(
                    RefusedException.Code.CONFLICT,
                    "%s is borrowed from cluster %s, whose manager alone can reach it. Ask there: --cluster %2$s"
                            .formatted(id, holding.loan.lender.name));
        });
        return container(id);
    }

    public List<Reason> why(ApplicationKey application, Time now) {
        begin(now);
        return reasons.why(roll.get(application));
    }

    /** Its cost grows with the partition's containers and nodes, as a tick's does. */
    public Survey survey(String partition, Time now) {
        begin(now);
        return new Survey(
                !safeMode.isOn(),
                safeMode.isOn() ? Load.NONE : scheduler.load(partition),
                Surveyor.holdings(partition, nodeRoll, roll, now.wallMillis()));
    }

    /** Copies of those of the nodes that are known. */
    public List<Sketch.OfMachine> sketchNodes(List<NodeKey> ids) {
        return ids.stream()
                .map(nodeRoll::find)
                .filter(Objects::nonNull)
                .map(node -> Sketch.OfMachine.copy(node.machine))
                .toList();
    }

    /** Copies of those of the applications that are live. */
    public List<Sketch.OfApplicant> sketchApplications(List<ApplicationKey> ids) {
        return ids.stream()
                .map(roll::findLive)
                .filter(Objects::nonNull)
                .map(application -> Sketch.OfApplicant.copy(application.applicant()))
                .toList();
    }

    public boolean mayModify(Caller caller, ApplicationKey application) {
        return requests.mayModify(caller, roll.get(application));
    }

    public QueueStatus queues() {
        return scheduler.queues();
    }

    public Durable.NodeSettings nodeSettings() {
        return overrides.settings();
    }

    private void begin(Time now) {
        turn.begin(now);
        scheduler.advanceTo(now.steadyMillis());
    }

    private boolean applyFromMaster(Command command) {
        if (command instanceof Command.Allocate allocate) {
            masters.allocate(allocate);
        } else if (command instanceof Command.Collect collect) {
            masters.collect(collect.attempt());
        } else if (command instanceof Command.Resize resize) {
            masters.resize(resize);
        } else if (command instanceof Command.RegisterMaster register) {
            masters.register(register.attempt(), register.address());
        } else if (command instanceof Command.FinishMaster finish) {
            masters.finish(finish);
        } else if (command instanceof Command.MasterLaunched launched) {
            masters.launched(launched.attempt());
        } else if (command instanceof Command.MasterLaunchFailed failed) {
            masters.launchFailed(failed.attempt(), failed.diagnostics());
        } else {
            return false;
        }
        return true;
    }

    private boolean applyFromAgent(Command command) {
        if (command instanceof Command.NodeNews news) {
            agents.news(news);
        } else if (command instanceof Command.RegisterNode register) {
            agents.register(register);
        } else if (command instanceof Command.NodeHealth health) {
            agents.health(health);
        } else if (command instanceof Command.UnregisterNode unregister) {
            agents.leave(unregister.node(), NodeLifecycle.Event.UNREGISTERED);
        } else {
            return false;
        }
        return true;
    }

    private boolean applyFromWriter(Command command) {
        if (command instanceof Command.Settle) {
            grant();
            census.store();
            reasons.explainNew();
            publisher.flush();
        } else if (command instanceof Command.Tick tick) {
            tick(tick);
        } else if (command instanceof Command.Withdraw withdraw) {
            requests.withdraw(withdraw.application());
        } else {
            return false;
        }
        return true;
    }

    private boolean applyFromUser(Command command) {
        if (command instanceof Command.Submit submit) {
            requests.submit(submit.caller(), submit.submission());
        } else if (command instanceof Command.Kill kill) {
            requests.kill(kill);
        } else if (command instanceof Command.FailAttempt fail) {
            requests.failAttempt(fail);
        } else if (command instanceof Command.Move move) {
            requests.move(move);
            containers.recharge(roll.get(move.application()));
        } else if (command instanceof Command.Estimate estimate) {
            estimate(estimate);
        } else if (command instanceof Command.SetPriority change) {
            requests.setPriority(change);
        } else if (command instanceof Command.SetDeadline change) {
            requests.setDeadline(change);
        } else if (command instanceof Command.ReplaceQueues replace) {
            scheduler.replacePlan(replace.plan());
            roll.live().forEach(containers::recharge);
            publishQueues();
        } else if (command instanceof Command.ChangeNodes change) {
            overrides.change(change.change());
            publishQueues();
        } else if (command instanceof Command.Decommission decommission) {
            agents.leave(decommission.node(), NodeLifecycle.Event.DECOMMISSION);
        } else {
            return false;
        }
        return true;
    }

    private boolean applyBetweenClusters(Command command) {
        if (command instanceof Command.Borrow borrow) {
            borrowing.call(borrow.lender());
        } else if (command instanceof Command.LenderAnswered answer) {
            borrowing.answered(answer.lender(), answer.reply());
        } else if (command instanceof Command.LenderFailed failure) {
            borrowing.failed(failure.lender(), failure.cause());
        } else if (command instanceof Command.Lend lend) {
            lending.lend(lend);
        } else if (command instanceof Command.Federate federate) {
            borrowing.federate(federate.federation());
        } else {
            return false;
        }
        return true;
    }

    private void estimate(Command.Estimate estimate) {
        Application application = roll.findLive(estimate.application());
        if (application != null) {
            application.estimates = estimate.estimates();
            containers.recharge(application);
            publisher.changed(application);
        }
    }

    private void grant() {
        if (!safeMode.isOn()) {
            decisions.carryOut(scheduler.pass());
        }
    }

    private void tick(Command.Tick tick) {
        expiry.tick(tick.silentMillis());
        quarantine.tick();
        overrides.tick();
        census.store();
        if (!safeMode.isOn()) {
            grant();
            decisions.carryOut(scheduler.tick());
            grant();
        }
        reasons.tick();
        publisher.flush();
        nodes.tick();
        publishQueues();
    }

    private void publishQueues() {
        turn.emit(new Effect.PublishQueues(scheduler.queues(), scheduler.largestContainer()));
    }
}
