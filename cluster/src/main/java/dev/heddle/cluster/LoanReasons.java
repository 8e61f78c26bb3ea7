package dev.heddle.cluster;

import dev.heddle.cluster.loan.Hindrance;
import dev.heddle.cluster.loan.LoanReply;
import dev.heddle.cluster.loan.StandIn;
import dev.heddle.cluster.model.AttemptState;
import dev.heddle.scheduler.Overflow;
import dev.heddle.scheduler.ask.AskRow;
import dev.heddle.scheduler.reason.Reason;
import dev.heddle.scheduler.resource.Resources;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Says what an application has borrowed, and why it gets no more from each of the other clusters. */
final class LoanReasons {
    private static final Hindrance BOUND = new Hindrance(
            "Masters, gangs, increases, and asks that name a label, a constraint, a strict place or a resource beside memory and cores stay at home.",
            "");
    private static final Hindrance ROOM_AT_HOME =
            new Hindrance("Its home has room, and only a limit or a delay here holds it back.", "");
    private static final Hindrance NO_ROOM = new Hindrance("No room is spare there.", "");

    private final Borrowing borrowing;
    private final Overflow overflow;

    LoanReasons(Borrowing borrowing, Overflow overflow) {
        this.borrowing = borrowing;
        this.overflow = overflow;
    }

    /** The reasons given, and then these. */
    List<Reason> after(List<Reason> own, Application application) {
        if (borrowing.lenders().isEmpty() || StandIn.is(application.submission)) {
            return own;
        }
        List<Reason> reasons = new ArrayList<>(own);
        for (Loan loan : application.debts == null ? List.<Loan>of() : application.debts.loans) {
            if (!loan.held.isEmpty()) {
                reasons.add(new Reason.Borrowed(
                        loan.lender.name,
                        loan.held.size(),
                        loan.held.values().stream()
                                .map(holding -> holding.lent.info().size())
                                .reduce(Resources.NONE, Resources::plus)));
            }
        }
        if (application.applicant().isWaiting() && application.attempt().state() == AttemptState.RUNNING) {
            List<AskRow> asks = overflow.of(application.applicant());
            Map<Hindrance, List<String>> lenders = new LinkedHashMap<>();
            for (Lender lender : borrowing.lenders()) {
                Hindrance hindrance = hindrance(lender, application, asks);
                if (hindrance != null) {
                    lenders.computeIfAbsent(hindrance, first -> new ArrayList<>())
                            .add(lender.name);
                }
            }
            lenders.forEach((hindrance, names) ->
                    reasons.add(new Reason.NotBorrowed(names, hindrance.cause(), hindrance.setting())));
        }
        return reasons;
    }

    /** Null where the lender's next answer should bring something. */
    private @Nullable Hindrance hindrance(Lender lender, Application application, List<AskRow> asks) {
        Loan loan = lender.loans.get(application.id);
        if (lender.hindrance() != null) {
            return lender.hindrance();
        } else if (asks.isEmpty()) {
            return overflow.anyMayLeave(application.applicant()) ? ROOM_AT_HOME : BOUND;
        } else if (loan == null) {
            return asks.stream().anyMatch(ask -> ask.size().fitsIn(lender.spare)) ? null : NO_ROOM;
        } else if (loan.standing == LoanReply.Standing.ENDED) {
            return new Hindrance(
                    ("Its stand-in there has ended. " + (loan.hindrance == null ? "" : loan.hindrance.cause())).strip(),
                    "");
        }
        return loan.fellShort || loan.standing == LoanReply.Standing.REFUSED
                ? Objects.requireNonNullElse(loan.hindrance, NO_ROOM)
                : null;
    }
}
