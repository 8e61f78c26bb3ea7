package dev.heddle.cluster.loan;

import dev.heddle.cluster.id.ApplicationKey;
import dev.heddle.cluster.model.Origin;
import dev.heddle.cluster.model.Submission;
import dev.heddle.scheduler.queue.Access;
import dev.heddle.scheduler.reason.RefusedException;
import java.util.List;

/** The application that holds a borrower's containers at the lender. It has the borrower's id, user and attempt numbers, and no master. */
public record StandIn(ApplicationKey id, String user) {
    /** No user can submit an application of this type. */
    public static final String TYPE = "heddle-loan";

    private static final String HOME_TAG = "heddle.home=";

    public static Submission submission(String home, LoanRequest.Order order, LoanRequest.Terms terms) {
        return new Submission(
                order.attempt().application(),
                order.user(),
                terms.name(),
                TYPE,
                terms.queue(),
                terms.priority(),
                List.of(HOME_TAG + home),
                List.of(),
                null,
                1,
                null,
                terms.keepContainers(),
                null,
                Access.NOBODY,
                Origin.UNKNOWN);
    }

    public static boolean is(Submission submission) {
        return submission.type().equals(TYPE);
    }

    /** A submission under a stand-in's id is no client's repeat, and must not be acknowledged as one. */
    public static void requireNot(Submission known) {
        if (is(known)) {
            throw new RefusedException(
                    RefusedException.Code.CONFLICT,
                    "%s is another cluster's application, which borrows here. Ask for a new id.".formatted(known.id()));
        }
    }

    public static boolean isFor(String home, Submission submission) {
        return is(submission) && submission.tags().contains(HOME_TAG + home);
    }
}
