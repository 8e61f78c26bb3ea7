package dev.heddle.cluster;

import dev.heddle.cluster.id.ContainerKey;
import dev.heddle.cluster.lifecycle.ContainerLifecycle;
import dev.heddle.cluster.lifecycle.Lifecycle;
import dev.heddle.cluster.model.ContainerInfo;
import dev.heddle.cluster.model.ContainerState;
import dev.heddle.cluster.model.Exit;
import dev.heddle.cluster.view.EndedContainer;
import dev.heddle.scheduler.Grant;
import dev.heddle.scheduler.Scheduler;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** All containers, and the steps of their lifecycle. */
final class Containers {
    private final Scheduler scheduler;
    private final Roll roll;
    private final ClusterConfig config;
    private final Turn turn;

    Containers(Scheduler scheduler, Roll roll, ClusterConfig config, Turn turn) {
        this.scheduler = scheduler;
        this.roll = roll;
        this.config = config;
        this.turn = turn;
    }

    @Nullable
    Container find(ContainerKey id) {
        Application application = roll.find(id.application());
        return application == null ? null : application.containers.find(id);
    }

    Container create(Attempt attempt, Node node, Grant grant) {
        long number = config.epoch() << ContainerKey.EPOCH_SHIFT | ++attempt.lastContainerNumber;
        ContainerInfo info = new ContainerInfo(
                new ContainerKey(attempt.id, number),
                node.reported.address(),
                grant.key(),
                grant.size(),
                grant.partition(),
                grant.tags(),
                grant.devices(),
                grant.isMaster(),
                turn.wallMillis(),
                0);
        return enter(new Container(info, attempt.application, node, grant, ContainerState.GRANTED));
    }

    /** Books a running container that an earlier manager granted. */
    Container adopt(Application application, Node node, ContainerInfo reported, boolean master) {
        Grant grant = scheduler.adopt(
                application.applicant(),
                node.machine,
                reported.partition(),
                new Grant.Facts(reported.ask(), reported.size(), reported.devices(), reported.tags(), master));
        ContainerInfo info = new ContainerInfo(
                reported.id(),
                node.reported.address(),
                reported.ask(),
                reported.size(),
                reported.partition(),
                reported.tags(),
                reported.devices(),
                master,
                reported.createdMillis(),
                reported.version());

        application.visited.set(node.number);
        return enter(new Container(info, application, node, grant, ContainerState.RUNNING));
    }

    /** Follows the new size of its grant. */
    void resized(Container container) {
        count(container, -1);
        Effect.Resized news = new Effect.Resized(
                container.info.resized(container.grant.size()),
                container.info.size().fitsIn(container.grant.size()));
        container.info = news.container();
        count(container, 1);
        container.application.outbox.resized.put(container, news);
        container.earlyResize = container.state == ContainerState.RUNNING ? null : news;
        turn.emit(news);
    }

    /** Charges the application by the estimates that it has been given, if its queue takes them now. */
    void recharge(Application application) {
        if (scheduler.resizer().estimate(application.applicant(), application.estimates)) {
            application
                    .containers
                    .live()
                    .forEach(container -> scheduler.resizer().recharge(container.grant));
            application.useIsStale = true;
        }
    }

    /** Fires an event that may end the container. The first end is the one that counts. */
    void end(Container container, ContainerLifecycle.Event event, Exit exit) {
        if (container.state != ContainerState.ENDED) {
            container.exit = exit;
        }
        fire(container, event);
    }

    void revoke(Container container, int status, String diagnostics) {
        end(container, ContainerLifecycle.Event.REVOKED, new Exit(container.info.id(), status, diagnostics));
    }

    void fire(Container container, ContainerLifecycle.Event event) {
        Lifecycle.Move<ContainerState, ContainerLifecycle.Step> move =
                ContainerLifecycle.TABLE.move(container.state, event);
        boolean ran = container.state == ContainerState.RUNNING || event == ContainerLifecycle.Event.EXITED;
        container.state = move.to();
        for (int i = 0; i < move.steps().size(); i++) {
            switch (move.steps().get(i)) {
                case SPEND_ASK -> handOver(container);
                case FREE -> free(container, ran);
                case TELL_MASTER -> tellMaster(container);
                case STOP_ON_NODE -> turn.emit(new Effect.StopContainer(container.node.id, container.info.id()));
                case LEAVE_EXIT_ON_NODE -> container.exitOnNode = true;
                case FORGET -> forget(container);
            }
        }
    }

    /** The master has heard the ends that it was sent, so their agents may drop them. */
    void acknowledge(Outbox outbox) {
        if (outbox.endsSent > 0) {
            for (int i = 0; i < outbox.endsSent; i++) {
                fire(outbox.ended.get(i), ContainerLifecycle.Event.END_HEARD);
            }
            outbox.ended.subList(0, outbox.endsSent).clear();
            outbox.endsSent = 0;
        }
        if (outbox.orphansSent > 0) {
            List<Outbox.Orphan> heard = outbox.orphans.subList(0, outbox.orphansSent);
            heard.forEach(orphan -> acknowledge(outbox, orphan));
            heard.clear();
            outbox.orphansSent = 0;
        }
    }

    /** The same for a stand-in, whose home names the ends that it has heard. */
    void acknowledge(Outbox outbox, Set<ContainerKey> heard) {
        outbox.ended.stream()
                .filter(container -> heard.contains(container.info.id()))
                .forEach(container -> fire(container, ContainerLifecycle.Event.END_HEARD));
        outbox.ended.removeIf(container -> heard.contains(container.info.id()));
        outbox.orphans.stream()
                .filter(orphan -> heard.contains(orphan.exit().container()))
                .forEach(orphan -> acknowledge(outbox, orphan));
        outbox.orphans.removeIf(orphan -> heard.contains(orphan.exit().container()));
    }

    private void acknowledge(Outbox outbox, Outbox.Orphan orphan) {
        if (orphan.node() != null) {
            outbox.orphansOnNodes.remove(orphan.exit().container());
            turn.emit(new Effect.AcknowledgeExit(orphan.node(), orphan.exit().container()));
        }
    }

    /** Ends all of the application's containers, with nobody left to tell. */
    void revokeAll(Application application, int status, String diagnostics) {
        application.containers.live().forEach(container -> revoke(container, status, diagnostics));
        application.outbox.sendEnds();
        acknowledge(application.outbox);
    }

    private Container enter(Container container) {
        if (container.application.containers.find(container.info.id()) != null) {
            throw new IllegalStateException(container.info.id() + " exists twice");
        }
        container.application.containers.add(container);
        container.grant.setOwner(container);
        count(container, 1);
        return container;
    }

    private void handOver(Container container) {
        Application application = container.application;
        scheduler.delivered(container.grant);
        container.deliveredAt = turn.steadyMillis();
        application.visited.set(container.node.number);
        if (application.grantsExpireAt == Long.MAX_VALUE) {
            application.grantsExpireAt =
                    container.deliveredAt + config.grantExpiry().toMillis();
        }
    }

    private void free(Container container, boolean ran) {
        scheduler.release(container.grant);

        count(container, -1);
        if (ran) {
            turn.emit(new Effect.ContainerEnded(
                    new EndedContainer(container.info, Objects.requireNonNull(container.exit), turn.wallMillis())));
        }
    }

    private void count(Container container, int sign) {
        container.application.meter.add(container.info.size(), sign, turn.steadyMillis());
        container.application.containerCount += sign;
        container.application.useIsStale = true;
        container.node.granted.add(container.info.size(), sign);
        container.node.containerCount += sign;
        container.node.stale = true;
    }

    private void tellMaster(Container container) {
        if (container.info.master()) {
            fire(container, ContainerLifecycle.Event.END_HEARD);
        } else {
            container.application.outbox.ended.add(container);
        }
    }

    private void forget(Container container) {
        container.application.containers.remove(container);
        if (container.exitOnNode) {
            turn.emit(new Effect.AcknowledgeExit(container.node.id, container.info.id()));
        }
    }
}
