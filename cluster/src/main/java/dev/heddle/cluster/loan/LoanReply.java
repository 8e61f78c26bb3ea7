package dev.heddle.cluster.loan;

import dev.heddle.cluster.id.ApplicationKey;
import dev.heddle.cluster.id.ContainerKey;
import dev.heddle.cluster.model.Exit;
import dev.heddle.cluster.view.NodeStatus;
import dev.heddle.scheduler.resource.Resources;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A lender's answer.
 *
 * @param spare what its nodes had free before this call
 * @param changedNodes from the request's bookmark to {@code read}
 * @param standIns empty but for a roll call
 * @param statements one for each order that is not closing
 */
public record LoanReply(
        EpochRange epochs,
        Resources spare,
        int nodes,
        List<NodeStatus> changedNodes,
        LoanRequest.Bookmark read,
        List<StandIn> standIns,
        List<Statement> statements) {

    /** What has become of an order's stand-in. */
    public enum Standing {
        OPEN,
        /** The order was not carried out. A later one may be. */
        REFUSED,
        /** It has ended, with all of its containers and files. */
        ENDED
    }

    /**
     * For one application.
     *
     * @param hindrance why it is not open; in an audit, also why it was granted less than it asked for
     * @param held empty but for an audit, which lists all that it holds beside the granted
     * @param ended every end that the home has not called done
     */
    public record Statement(
            ApplicationKey application,
            Standing standing,
            @Nullable Hindrance hindrance,
            List<Lent> granted,
            List<Lent> held,
            List<Exit> ended,
            List<ContainerKey> toBePreempted,
            Resources headroom) {
        public static Statement empty(ApplicationKey application, Standing standing, String cause) {
            return new Statement(
                    application,
                    standing,
                    new Hindrance(cause, ""),
                    List.of(),
                    List.of(),
                    List.of(),
                    List.of(),
                    Resources.NONE);
        }
    }
}
