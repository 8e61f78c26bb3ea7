package dev.heddle.cluster.simulation;

import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import dev.heddle.cluster.Command;
import dev.heddle.cluster.Effect;
import dev.heddle.cluster.id.ContainerKey;
import dev.heddle.cluster.loan.LoanReply;
import dev.heddle.cluster.loan.LoanRequest;
import dev.heddle.cluster.loan.StandIn;
import dev.heddle.cluster.model.ContainerInfo;
import dev.heddle.cluster.scenario.Invariants;
import dev.heddle.cluster.view.ApplicationStatus;
import dev.heddle.scheduler.queue.Caller;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** One run of a manager's calls to one lender, and the watch for what that holds in vain. */
final class SimulatedLink {
    private static final long TIMEOUT_MILLIS = 10_000;

    /** Of time in which the two managers were in touch. Far below any expiry, which would hide a leak. */
    private static final long LEAK_MILLIS = 60_000;

    private static final long LONGEST_QUIET_MILLIS = 6_000;

    private final Simulation world;
    private final Network network;
    private final SimulatedCluster cluster;
    private final SimulatedManager home;
    private final SimulatedCluster lender;

    /** For how long each stand-in or container has been held for nobody. */
    private Map<Object, Long> idleMillis = Map.of();

    private long answeredAt;
    private LoanRequest underWay;
    private long calledAt;

    SimulatedLink(Simulation world, SimulatedCluster cluster, SimulatedManager home, SimulatedCluster lender) {
        this.world = world;
        this.cluster = cluster;
        this.home = home;
        this.lender = lender;
        network = world.network;
        network.every(500, () -> cluster.manager == home, () -> cluster.whenUp(up -> act()));
    }

    private void act() {
        if (underWay != null && network.now - calledAt < TIMEOUT_MILLIS) {
            return;
        } else if (underWay != null) {
            underWay = null;
            home.apply(new Command.LenderFailed(lender.name, "no answer"));
        }
        for (Effect effect : home.shell.apply(new Command.Borrow(lender.name), world.time())) {
            LoanRequest request = ((Effect.CallLender) effect).request();
            underWay = request;
            calledAt = network.now;
            home.whenStored(() -> send(request), () -> send(request));
        }
    }

    private void send(LoanRequest request) {
        LoanRequest sent = world.bug != Bug.NEVER_CLOSES_A_STAND_IN
                ? request
                : new LoanRequest(
                        request.home(),
                        request.rollCall(),
                        request.read(),
                        request.orders().stream()
                                .filter(order -> order.closing() == null)
                                .toList());
        lender.call(lender.name, manager -> {
            LoanReply reply = manager.shell
                    .ask(
                            new Command.Lend(sent, lender.epochs, order -> new Caller(order.user(), List.of(), false)),
                            world.time(),
                            Effect.AnswerHome.class)
                    .reply();
            manager.apply(new Command.Settle());
            manager.whenStored(
                    () -> network.send(
                            cluster.name,
                            () -> cluster.whenUp(up -> {
                                if (up == home && underWay == request) {
                                    underWay = null;
                                    home.apply(new Command.LenderAnswered(
                                            lender.name,
                                            world.bug == Bug.IGNORES_AUDITS ? withoutLists(reply) : reply));
                                    watch(manager);
                                }
                            })),
                    () -> {});
        });
    }

    private static LoanReply withoutLists(LoanReply reply) {
        return new LoanReply(
                reply.epochs(),
                reply.spare(),
                reply.nodes(),
                reply.changedNodes(),
                reply.read(),
                reply.standIns(),
                reply.statements().stream()
                        .map(each -> new LoanReply.Statement(
                                each.application(),
                                each.standing(),
                                each.hindrance(),
                                each.granted(),
                                List.of(),
                                each.ended(),
                                each.toBePreempted(),
                                each.headroom()))
                        .toList());
    }

    /** A container that the home does not know is let go only once its master has heard so, so a silent master stops the count. */
    private void watch(SimulatedManager other) {
        long elapsed = Math.min(network.now - answeredAt, LONGEST_QUIET_MILLIS);
        answeredAt = network.now;
        List<Object> idle = new ArrayList<>();
        for (ApplicationStatus standIn : other.shell.applications.values()) {
            if (standIn.state().ended()
                    || !StandIn.isFor(cluster.name, standIn.stored().submission())) {
                continue;
            }
            ApplicationStatus application = home.shell.applications.get(standIn.id());
            if (application == null
                    || application.attempts().stream()
                            .allMatch(attempt -> attempt.state().ended())) {
                idle.add(standIn.id());
            } else if (home.hasJustHeardFrom(standIn.id())) {
                Set<ContainerKey> known = home.shell.cluster.containers(standIn.id(), null, Integer.MAX_VALUE).stream()
                        .map(each -> each.info().id())
                        .collect(toSet());
                other.shell.containersOf(standIn.id()).stream()
                        .map(ContainerInfo::id)
                        .filter(id -> !known.contains(id))
                        .forEach(idle::add);
            }
        }
        Map<Object, Long> before = idleMillis;
        idleMillis = idle.stream().collect(toMap(each -> each, each -> before.getOrDefault(each, 0L) + elapsed));
        idleMillis.forEach((what, millis) ->
                Invariants.require(millis < LEAK_MILLIS, () -> "%s has leaked at %s".formatted(what, lender.name)));
    }
}
