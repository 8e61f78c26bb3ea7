package dev.heddle.cluster;

import static java.util.Objects.requireNonNull;

import dev.heddle.cluster.id.ApplicationKey;
import dev.heddle.cluster.id.ContainerKey;
import dev.heddle.cluster.loan.EpochRange;
import dev.heddle.cluster.loan.Federation;
import dev.heddle.cluster.loan.Hindrance;
import dev.heddle.cluster.loan.LoanReply;
import dev.heddle.cluster.loan.LoanReply.Standing;
import dev.heddle.cluster.loan.LoanReply.Statement;
import dev.heddle.cluster.loan.LoanRequest;
import dev.heddle.cluster.loan.LoanRequest.Order;
import dev.heddle.cluster.loan.StandIn;
import dev.heddle.scheduler.Overflow;
import dev.heddle.scheduler.ask.AskKey;
import dev.heddle.scheduler.ask.AskRow;
import dev.heddle.scheduler.resource.Resources;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The home's side of loans: what to ask of which lender, and what to make of its answer. A lender is asked for what fits nowhere here and is
 * not being asked of another at that moment. The shell calls each lender in turn, or all side by side.
 */
final class Borrowing {
    /** Between audits of a loan, which also keep its stand-in alive, and between roll calls. */
    static final long AUDIT_MILLIS = 5_000;

    /** From one lender. */
    private static final int MAX_CONTAINERS = 100_000;

    private final Overflow overflow;
    private final Roll roll;
    private final SafeMode safeMode;
    private final long patienceMillis;
    private final Turn turn;
    private final Map<String, Lender> lenders = new LinkedHashMap<>();

    /** Those whose masters were waiting at their last call, in the order in which they began to. */
    private final Set<Application> waiting = new LinkedHashSet<>();

    private @Nullable Federation federation;
    private boolean anyMayLend;

    /** {@code patience} is how long a lender may be out of touch before all that it has lent counts as lost. */
    Borrowing(Overflow overflow, Roll roll, SafeMode safeMode, Duration patience, Turn turn) {
        this.overflow = overflow;
        this.roll = roll;
        this.safeMode = safeMode;
        this.patienceMillis = patience.toMillis();
        this.turn = turn;
    }

    /** A lender that is left out is asked for nothing more, and what it has lent runs its course. */
    void federate(Federation next) {
        federation = next;
        Hindrance removed = new Hindrance("It is no longer among the site's clusters.", "");
        lenders.values().forEach(lender -> lender.member = new Federation.Member(lender.name, false, removed));
        for (Federation.Member member : next.others()) {
            lenders.computeIfAbsent(member.name(), name -> new Lender(member)).member = member;
        }
        anyMayLend = next.others().stream().anyMatch(member -> member.bar() == null);
        if (!anyMayLend) {
            waiting.clear();
        }
        findClashes();
    }

    Collection<Lender> lenders() {
        return lenders.values();
    }

    Optional<Loan.Holding> find(ContainerKey id) {
        return Optional.ofNullable(roll.findLive(id.application()))
                .map(application -> application.debts)
                .map(debts -> debts.find(id));
    }

    /** Its master has called. */
    void heard(Application application) {
        if (anyMayLend && application.applicant().isWaiting()) {
            waiting.add(application);
        }
    }

    /** Emits the next call to the lender, if there is anything to say or to learn. */
    void call(String name) {
        Lender lender = requireNonNull(lenders.get(name));
        if (lender.underWay != null) {
            failed(name, "its answer was lost.");
        }
        long now = turn.steadyMillis();
        waiting.removeIf(application -> application.applicant == null || !application.applicant.isWaiting());
        boolean wanted = lender.hindrance() == null && !safeMode.isOn() && choose(lender);
        List<Order> orders = new ArrayList<>();
        for (Loan loan : lender.loans.values()) {
            Order order = order(loan);
            if (order != null && orders.size() < LoanRequest.MAX_ORDERS) {
                orders.add(order);
            }
        }
        boolean rollCall = now >= lender.rollCallAt && (lender.member.called() || !orders.isEmpty());
        if (wanted || rollCall || !orders.isEmpty()) {
            lender.underWay = new LoanRequest(requireNonNull(federation).name(), rollCall, lender.read, orders);
            turn.emit(new Effect.CallLender(lender.underWay));
        }
    }

    void answered(String name, LoanReply reply) {
        Lender lender = requireNonNull(lenders.get(name));
        LoanRequest request = requireNonNull(lender.underWay);
        lender.underWay = null;
        lender.trouble = null;
        lender.spare = reply.spare();
        lender.nodes = reply.nodes();
        lender.read = reply.read();
        if (!reply.epochs().equals(lender.epochs)) {
            lender.epochs = reply.epochs();
            findClashes();
        }
        Map<ApplicationKey, Statement> statements = new HashMap<>();
        reply.statements().forEach(statement -> statements.put(statement.application(), statement));
        for (Order order : request.orders()) {
            ApplicationKey id = order.attempt().application();
            Loan loan = requireNonNull(lender.loans.get(id));
            Statement statement = statements.get(id);
            loan.asked = List.of();
            if (order.closing() != null) {
                lender.loans.remove(id);
            } else if (loan.debts != null && statement != null) {
                settle(loan, loan.debts, order, statement);
            }
        }
        if (request.rollCall()) {
            lender.rollCallAt = turn.steadyMillis() + AUDIT_MILLIS;
            reply.standIns().forEach(standIn -> takeOver(lender, standIn));
        }
        for (Loan loan : reply.changedNodes().isEmpty() ? List.<Loan>of() : lender.loans.values()) {
            if (loan.debts != null && loan.opened) {
                reply.changedNodes().forEach(loan.debts::nodeChanged);
            }
        }
    }

    /** The lender may have carried the call out or not, so its next answer must list all that it holds. */
    void failed(String name, String cause) {
        Lender lender = requireNonNull(lenders.get(name));
        long now = turn.steadyMillis();
        if (lender.trouble == null) {
            lender.troubledSince = now;
        }
        lender.trouble = cause;
        lender.underWay = null;
        lender.rollCallAt = Long.MIN_VALUE;
        boolean lost = now - lender.troubledSince >= patienceMillis;
        for (Loan loan : lender.loans.values()) {
            loan.asked = List.of();
            loan.auditAt = Long.MIN_VALUE;
            if (lost && loan.debts != null) {
                loan.debts.writeOff(
                        loan, "Its lender, %s, has been out of touch for %d s.".formatted(name, patienceMillis / 1000));
            }
        }
        // If it comes back, a roll call finds their stand-ins.
        lender.loans.values().removeIf(loan -> lost && loan.debts == null);
    }

    /** Notes in each loan what to ask for, and opens new ones as far as the lender had room. Returns whether anything fits nowhere here. */
    private boolean choose(Lender lender) {
        if (waiting.isEmpty()
                || lender.loans.values().stream()
                                .mapToInt(loan -> loan.held.size())
                                .sum()
                        >= MAX_CONTAINERS) {
            return false;
        }
        boolean wanted = false;
        Resources spare = lender.spare;
        for (Application application : waiting) {
            Loan loan = lender.loans.get(application.id);
            if (loan != null && !mayAsk(loan)) {
                continue;
            }
            List<AskRow> asks = unasked(application);
            wanted |= !asks.isEmpty();
            if (loan == null) {
                // A stand-in counts against its queue's limits until its application ends, so none is opened in vain.
                Resources left = after(asks, spare);
                if (left.equals(spare) || lender.loans.size() >= LoanRequest.MAX_ORDERS) {
                    continue;
                }
                spare = left;
                loan = open(lender, application);
            }
            loan.asked = asks;
        }
        return wanted;
    }

    private boolean mayAsk(Loan loan) {
        return loan.debts != null
                && loan.standing != Standing.ENDED
                && (loan.standing != Standing.REFUSED || turn.steadyMillis() >= loan.auditAt);
    }

    /** What is left of the room once it holds one container of the first ask that fits. */
    private static Resources after(List<AskRow> asks, Resources room) {
        for (AskRow ask : asks) {
            if (ask.size().fitsIn(room)) {
                return room.less(ask.size());
            }
        }
        return room;
    }

    /** What fits nowhere here, less what calls under way ask of other lenders. */
    private List<AskRow> unasked(Application application) {
        List<AskRow> asks = overflow.of(application.applicant());
        if (application.debts == null || application.debts.loans.stream().allMatch(loan -> loan.asked.isEmpty())) {
            return asks;
        }
        Map<AskKey, Long> elsewhere = new HashMap<>();
        application.debts.loans.forEach(
                loan -> loan.asked.forEach(row -> elsewhere.merge(row.key(), (long) row.count(), Long::sum)));
        return asks.stream()
                .map(row -> AskRow.anywhere(row.key(), row.size(), (int)
                        Math.max(0, row.count() - elsewhere.getOrDefault(row.key(), 0L))))
                .filter(row -> row.count() > 0)
                .toList();
    }

    private Loan open(Lender lender, Application application) {
        if (application.debts == null) {
            application.debts = new Debts(application, overflow, turn);
        }
        Loan loan = new Loan(lender, application.id, application.submission.user(), application.debts);
        application.debts.loans.add(loan);
        lender.loans.put(loan.id, loan);
        return loan;
    }

    /** It may be an earlier manager's, or its opening's answer may have been lost. If its application is not live here, the next order closes it. */
    private void takeOver(Lender lender, StandIn standIn) {
        Application application = roll.findLive(standIn.id());
        Loan known = lender.loans.get(standIn.id());
        if (known != null) {
            known.opened = true;
        } else if (application != null
                && application.submission.user().equals(standIn.user())
                && !StandIn.is(application.submission)) {
            open(lender, application).opened = true;
        } else {
            lender.loans.put(standIn.id(), new Loan(lender, standIn.id(), standIn.user(), null));
        }
    }

    /** Null where there is nothing to say or to hear. */
    private @Nullable Order order(Loan loan) {
        if (loan.debts == null) {
            return new Order(loan.id.attempt(1), loan.user, null, List.of(), List.of(), List.of(), false, loan.verdict);
        }
        // An opening whose answer was lost may have made a stand-in. It is sent again, because only an answer can tell.
        boolean audit =
                turn.steadyMillis() >= loan.auditAt && (loan.opened || loan.standing == null || !loan.asked.isEmpty());
        boolean busy = !loan.asked.isEmpty() || !loan.held.isEmpty() || !loan.done.isEmpty();
        if (loan.standing == Standing.ENDED || !(audit || (busy && loan.standing == Standing.OPEN))) {
            return null;
        }
        Application application = loan.debts.application;
        return new Order(
                application.attempt().id,
                loan.user,
                loan.opened
                        ? null
                        : new LoanRequest.Terms(
                                application.submission.name(),
                                application.record.queue(),
                                application.record.priority(),
                                application.submission.keepContainers()),
                loan.asked,
                loan.asked.isEmpty() ? List.of() : overflow.blacklist(application.applicant()),
                loan.done.isEmpty()
                        ? List.of()
                        : loan.done.stream().limit(LoanRequest.MAX_DONE).toList(),
                audit,
                null);
    }

    private void settle(Loan loan, Debts debts, Order order, Statement statement) {
        boolean sameAttempt = order.attempt().equals(debts.application.attempt().id);
        loan.standing = statement.standing();
        loan.hindrance = order.audit() || statement.hindrance() != null ? statement.hindrance() : loan.hindrance;
        if (order.audit() || statement.standing() != Standing.OPEN) {
            loan.auditAt = sameAttempt ? turn.steadyMillis() + AUDIT_MILLIS : Long.MIN_VALUE;
        }
        if (statement.standing() == Standing.ENDED) {
            debts.writeOff(loan, "Its stand-in at %s has ended.".formatted(loan.lender.name));
        } else if (statement.standing() == Standing.REFUSED) {
            // Nothing can be heard of what it holds, so that is lost in the end.
            debts.audit(loan, List.of(), patienceMillis);
        } else {
            loan.opened = true;
            loan.headroom = statement.headroom();
            loan.toBePreempted = statement.toBePreempted();
            loan.fellShort = statement.granted().size()
                    < order.asks().stream().mapToLong(AskRow::count).sum();
            order.done().forEach(loan.done::remove);
            statement.granted().forEach(lent -> debts.granted(loan, lent));
            statement.ended().forEach(exit -> debts.ended(loan, exit));
            if (order.audit()) {
                debts.audit(loan, statement.held(), patienceMillis);
            }
        }
    }

    /** One application may have containers of the home and of every lender, so no two of those may share an epoch. */
    private void findClashes() {
        Federation own = requireNonNull(federation);
        for (Lender lender : lenders.values()) {
            lender.clash = clash(lender, own.name(), own.epochs());
            for (Lender other : lenders.values()) {
                if (lender.clash == null
                        && other != lender
                        && other.epochs != null
                        && (other.member.called() || !other.loans.isEmpty())) {
                    lender.clash = clash(lender, other.name, other.epochs);
                }
            }
        }
    }

    private static @Nullable Hindrance clash(Lender lender, String other, EpochRange epochs) {
        return lender.epochs == null || !lender.epochs.overlaps(epochs)
                ? null
                : new Hindrance(
                        "Its epochs, %s, overlap those of %s, %s, so containers' ids could collide. Give each cluster a range of its own with %s and %4$s.range."
                                .formatted(lender.epochs, other, epochs, EpochRange.SETTING),
                        EpochRange.SETTING);
    }
}
