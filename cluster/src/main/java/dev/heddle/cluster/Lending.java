package dev.heddle.cluster;

import dev.heddle.cluster.id.ApplicationKey;
import dev.heddle.cluster.id.ContainerKey;
import dev.heddle.cluster.loan.Hindrance;
import dev.heddle.cluster.loan.Lent;
import dev.heddle.cluster.loan.LoanReply;
import dev.heddle.cluster.loan.LoanReply.Standing;
import dev.heddle.cluster.loan.LoanReply.Statement;
import dev.heddle.cluster.loan.LoanRequest;
import dev.heddle.cluster.loan.LoanRequest.Order;
import dev.heddle.cluster.loan.StandIn;
import dev.heddle.cluster.model.AttemptState;
import dev.heddle.cluster.model.ContainerState;
import dev.heddle.cluster.model.Exit;
import dev.heddle.cluster.model.Verdict;
import dev.heddle.scheduler.Applicant;
import dev.heddle.scheduler.Scheduler;
import dev.heddle.scheduler.ask.AskRow;
import dev.heddle.scheduler.queue.Caller;
import dev.heddle.scheduler.reason.RefusedException;
import dev.heddle.scheduler.resource.Resources;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The lender's side of a loan. A stand-in is an application like any other, so its queue's limits, preemption and expiry apply. */
final class Lending {
    /** In one call, shared equally among the orders that ask. */
    private static final int MAX_GRANTS = 20_000;

    /** In one call: attempts that stand-ins skip to catch up with their applications. */
    private static final int MAX_SKIPS = 100;

    private final Scheduler scheduler;
    private final Roll roll;
    private final NodeRoll nodes;
    private final Requests requests;
    private final Applications applications;
    private final Masters masters;
    private final Containers containers;
    private final Decisions decisions;
    private final SafeMode safeMode;
    private final ClusterConfig config;
    private final Turn turn;

    /** Stand-ins count on from here, so that one which is forgotten and opened again repeats no id. */
    private long lastContainerNumber;

    private int skipsLeft;

    /** An order whose asks are with the scheduler. */
    private record Served(
            Order order, Application standIn, @Nullable Hindrance refused) {}

    Lending(
            Scheduler scheduler,
            Roll roll,
            NodeRoll nodes,
            Requests requests,
            Applications applications,
            Masters masters,
            Containers containers,
            Decisions decisions,
            SafeMode safeMode,
            ClusterConfig config,
            Turn turn) {
        this.scheduler = scheduler;
        this.roll = roll;
        this.nodes = nodes;
        this.requests = requests;
        this.applications = applications;
        this.masters = masters;
        this.containers = containers;
        this.decisions = decisions;
        this.safeMode = safeMode;
        this.config = config;
        this.turn = turn;
    }

    void lend(Command.Lend call) {
        LoanRequest request = call.request();
        Resources spare =
                safeMode.isOn() ? Resources.NONE : scheduler.overflow().spare();
        int asking = 0;
        for (Order order : request.orders()) {
            asking += order.asks().isEmpty() ? 0 : 1;
        }
        skipsLeft = MAX_SKIPS;
        List<Statement> statements = new ArrayList<>();
        List<Served> served = new ArrayList<>();
        for (Order order : request.orders()) {
            ApplicationKey id = order.attempt().application();
            try {
                Application standIn =
                        standIn(request.home(), order, call.admit().apply(order));
                if (order.closing() != null) {
                    close(standIn, order.closing());
                } else if (standIn == null || standIn.state.ended()) {
                    statements.add(
                            Statement.empty(id, Standing.ENDED, standIn == null ? "" : standIn.record.diagnostics()));
                } else {
                    served.add(serve(standIn, order, MAX_GRANTS / Math.max(1, asking)));
                }
            } catch (RefusedException refusal) {
                statements.add(Statement.empty(id, Standing.REFUSED, String.valueOf(refusal.getMessage())));
            }
        }
        if (asking > 0 && !safeMode.isOn()) {
            decisions.carryOut(scheduler.pass());
        }
        served.stream().filter(each -> !each.standIn().state.ended()).forEach(each -> statements.add(statement(each)));
        turn.emit(new Effect.AnswerHome(new LoanReply(
                call.epochs(),
                spare,
                nodes.inTouch(),
                nodes.bulletinsAfter(
                        request.read().epoch() == config.epoch()
                                ? request.read().bulletin()
                                : 0),
                new LoanRequest.Bookmark(config.epoch(), nodes.lastBulletin()),
                request.rollCall() ? standIns(request.home()) : List.of(),
                statements)));
    }

    /** Null if there is none, and none is to be opened. */
    private @Nullable Application standIn(String home, Order order, Caller caller) {
        Application known = roll.find(order.attempt().application());
        if (known == null) {
            return order.opening() == null
                    ? null
                    : requests.submitStandIn(caller, StandIn.submission(home, order, order.opening()));
        }
        if (!StandIn.isFor(home, known.submission) || !known.submission.user().equals(order.user())) {
            throw new RefusedException(
                    RefusedException.Code.CONFLICT, "It has another application with the id %s.".formatted(known.id));
        }
        return known;
    }

    private void close(@Nullable Application standIn, Verdict verdict) {
        if (standIn != null && !standIn.state.ended()) {
            Attempt attempt = hear(standIn);
            applications.unregistered(
                    attempt, new Command.FinishMaster(attempt.id, verdict, "Its application has ended at home.", ""));
        }
    }

    private Attempt hear(Application standIn) {
        Attempt attempt = standIn.attempt();
        attempt.heardAt = turn.steadyMillis();
        if (attempt.state() != AttemptState.RUNNING) {
            applications.registered(attempt);
        }
        return attempt;
    }

    private Served serve(Application standIn, Order order, int share) {
        for (; standIn.attempts.size() < order.attempt().number() && skipsLeft > 0; skipsLeft--) {
            applications.nextAttempt(standIn, "Its application has begun another attempt at home.");
        }
        Attempt attempt = hear(standIn);
        if (!order.done().isEmpty()) {
            order.done().stream()
                    .filter(id -> id.application().equals(standIn.id))
                    .forEach(id -> masters.release(standIn, id));
            containers.acknowledge(standIn.outbox, new HashSet<>(order.done()));
        }
        if (order.asks().isEmpty() || !attempt.id.equals(order.attempt())) {
            return new Served(order, standIn, null);
        }
        attempt.lastContainerNumber = Math.max(attempt.lastContainerNumber, lastContainerNumber);
        Hindrance refused = ask(standIn, List.of(), order.blacklist());
        if (refused != null) {
            return new Served(order, standIn, refused);
        }
        int left = share;
        for (AskRow row : order.asks()) {
            int count = Math.min(left, row.count());
            Hindrance unfit = ask(standIn, List.of(AskRow.anywhere(row.key(), row.size(), count)), List.of());
            refused = unfit != null ? unfit : refused;
            left -= unfit != null ? 0 : count;
        }
        return new Served(order, standIn, refused);
    }

    /** A size that is refused here holds no other back. */
    private @Nullable Hindrance ask(Application standIn, List<AskRow> rows, List<String> blacklist) {
        try {
            scheduler.checkAsk(standIn.applicant(), rows, blacklist);
        } catch (RefusedException refusal) {
            return new Hindrance(String.valueOf(refusal.getMessage()), "");
        }
        decisions.carryOut(scheduler.ask(standIn.applicant(), rows, blacklist, List.of()));
        return null;
    }

    private Statement statement(Served served) {
        Application standIn = served.standIn();
        Applicant applicant = standIn.applicant();
        boolean audit = served.order().audit();
        List<Lent> held = !audit
                ? List.of()
                : standIn.containers.live().stream()
                        .filter(container -> container.state != ContainerState.GRANTED)
                        .map(container -> new Lent(container.info, container.state == ContainerState.RUNNING, ""))
                        .sorted(Comparator.comparing(lent -> lent.info().id()))
                        .toList();
        List<Lent> granted = new ArrayList<>(0);
        masters.handOver(standIn.outbox.granted).forEach(info -> granted.add(new Lent(info, false, "")));
        Hindrance hindrance = served.refused() == null && audit ? shortfall(applicant) : served.refused();
        if (!served.order().asks().isEmpty()) {
            lastContainerNumber = Math.max(lastContainerNumber, standIn.attempt().lastContainerNumber);
            scheduler.endAttempt(applicant);
        }
        standIn.outbox.survivors.clear();
        List<Exit> ended = standIn.outbox.sendEnds();
        standIn.outbox.resendEnds();
        List<ContainerKey> marked = new ArrayList<>(0);
        masters.toBePreempted(applicant).forEach(info -> marked.add(info.id()));
        return new Statement(
                standIn.id, Standing.OPEN, hindrance, granted, held, ended, marked, scheduler.headroom(applicant));
    }

    private @Nullable Hindrance shortfall(Applicant applicant) {
        return (safeMode.isOn() ? List.of(safeMode.reason()) : scheduler.why(applicant))
                .stream()
                        .findFirst()
                        .map(reason -> new Hindrance(reason.message(config.types()), reason.setting()))
                        .orElse(null);
    }

    private List<StandIn> standIns(String home) {
        return roll.live().stream()
                .filter(application -> !application.state.ended() && StandIn.isFor(home, application.submission))
                .limit(LoanRequest.MAX_ORDERS)
                .map(application -> new StandIn(application.id, application.submission.user()))
                .toList();
    }
}
