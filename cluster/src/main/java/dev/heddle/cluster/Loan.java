package dev.heddle.cluster;

import dev.heddle.cluster.id.ApplicationKey;
import dev.heddle.cluster.id.ContainerKey;
import dev.heddle.cluster.loan.Hindrance;
import dev.heddle.cluster.loan.Lent;
import dev.heddle.cluster.loan.LoanReply;
import dev.heddle.cluster.model.ContainerState;
import dev.heddle.cluster.model.NodeAddress;
import dev.heddle.cluster.model.Verdict;
import dev.heddle.cluster.view.ContainerStatus;
import dev.heddle.scheduler.Overflow;
import dev.heddle.scheduler.ask.AskRow;
import dev.heddle.scheduler.resource.Resources;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What one application has from one lender. None of it is stored: the lender tells a new manager. */
final class Loan {
    /** A borrowed container that has not ended. */
    static final class Holding {
        final Loan loan;
        Lent lent;

        /** Set until its master has been told of it. */
        Overflow.@Nullable Claim claim;

        /** When an audit last listed it, or else when it came. */
        long seenAt;

        Holding(Loan loan, Lent lent, Overflow.@Nullable Claim claim, long now) {
            this.loan = loan;
            this.lent = lent;
            this.claim = claim;
            seenAt = now;
        }

        /** That it runs is known only from an audit. */
        ContainerStatus status() {
            return new ContainerStatus(
                    lent.info(),
                    claim != null
                            ? ContainerState.GRANTED
                            : lent.running() ? ContainerState.RUNNING : ContainerState.DELIVERED);
        }
    }

    final Lender lender;
    final ApplicationKey id;
    final String user;
    final Map<ContainerKey, Holding> held = new LinkedHashMap<>();

    /** Containers whose ends the master is being told. Until it has heard, the lender keeps them for the next manager. */
    final Set<ContainerKey> telling = new HashSet<>();

    /** For the next order, and each after it until one is answered. */
    final Set<ContainerKey> done = new LinkedHashSet<>();

    /** Containers that were given up while they may have run, and when. A lender that restarts before it stops one lists it again. */
    final Map<ContainerKey, Long> givenUp = new HashMap<>();

    /** The nodes that may hold its files. */
    final Set<NodeAddress> visited = new LinkedHashSet<>();

    /** Null once the application has ended. */
    @Nullable
    Debts debts;

    Verdict verdict = Verdict.ENDED;

    /** Null until the lender has said. */
    LoanReply.@Nullable Standing standing;

    /** Whether there is, or has been, a stand-in. */
    boolean opened;

    /** The last that the lender gave. */
    @Nullable
    Hindrance hindrance;

    /** What the call under way asks for. */
    List<AskRow> asked = List.of();

    /** Whether the lender granted less than the last order asked for. */
    boolean fellShort;

    List<ContainerKey> toBePreempted = List.of();
    Resources headroom = Resources.NONE;
    long auditAt = Long.MIN_VALUE;

    Loan(Lender lender, ApplicationKey id, String user, @Nullable Debts debts) {
        this.lender = lender;
        this.id = id;
        this.user = user;
        this.debts = debts;
    }

    boolean hasDealtWith(ContainerKey container) {
        return telling.contains(container) || done.contains(container);
    }
}
