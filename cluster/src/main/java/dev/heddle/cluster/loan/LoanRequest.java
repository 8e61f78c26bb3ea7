package dev.heddle.cluster.loan;

import dev.heddle.cluster.id.AttemptKey;
import dev.heddle.cluster.id.ContainerKey;
import dev.heddle.cluster.model.Verdict;
import dev.heddle.scheduler.ask.AskRow;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A home's call to a lender.
 *
 * @param rollCall whether the reply is to list all of the home's stand-ins
 * @param read how far the home has read the lender's changes of nodes
 */
public record LoanRequest(String home, boolean rollCall, Bookmark read, List<Order> orders) {
    public static final int MAX_ORDERS = 2_000;

    /** In one order. The rest wait for the next. */
    public static final int MAX_DONE = 100_000;

    /** A place in the changes of nodes that one run of a manager has announced. */
    public record Bookmark(long epoch, long bulletin) {
        public static final Bookmark START = new Bookmark(-1, 0);
    }

    /**
     * For one application.
     *
     * @param opening what its stand-in is made from, until the lender has said that there is one
     * @param asks served at once, as far as they can be, and then dropped: so only idle room is lent, and nothing is owed twice
     * @param done containers to be stopped if they run, and whose ends need not be told again
     * @param audit whether the statement is to list all that the stand-in holds
     * @param closing how the application ended, once it has
     */
    public record Order(
            AttemptKey attempt,
            String user,
            @Nullable Terms opening,
            List<AskRow> asks,
            List<String> blacklist,
            List<ContainerKey> done,
            boolean audit,
            @Nullable Verdict closing) {}

    /** As the application has them at home. */
    public record Terms(String name, String queue, int priority, boolean keepContainers) {}
}
