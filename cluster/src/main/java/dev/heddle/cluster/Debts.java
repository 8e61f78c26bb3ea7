package dev.heddle.cluster;

import dev.heddle.cluster.Loan.Holding;
import dev.heddle.cluster.id.ContainerKey;
import dev.heddle.cluster.id.NodeKey;
import dev.heddle.cluster.loan.Lent;
import dev.heddle.cluster.loan.LoanReply;
import dev.heddle.cluster.model.AttemptState;
import dev.heddle.cluster.model.ContainerInfo;
import dev.heddle.cluster.model.Exit;
import dev.heddle.cluster.model.NodeAddress;
import dev.heddle.cluster.model.NodeState;
import dev.heddle.cluster.view.EndedContainer;
import dev.heddle.cluster.view.NodeStatus;
import dev.heddle.scheduler.Overflow;
import dev.heddle.scheduler.resource.Resources;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** All that one application has borrowed, and what its master has yet to hear of that. Only one that borrows has any. */
final class Debts {
    private record End(Loan loan, Exit exit) {}

    final Application application;
    final List<Loan> loans = new ArrayList<>(1);
    private final Overflow overflow;
    private final Turn turn;

    /** Grants, and earlier attempts' containers that were found after the master registered. Some may have ended since. */
    private final List<Holding> news = new ArrayList<>();

    private final Map<NodeKey, NodeStatus> changedNodes = new LinkedHashMap<>();

    /** The first {@link #endsSent} were in the last delivery. */
    private final List<End> ends = new ArrayList<>();

    private int endsSent;

    Debts(Application application, Overflow overflow, Turn turn) {
        this.application = application;
        this.overflow = overflow;
        this.turn = turn;
    }

    int count() {
        return loans.stream().mapToInt(loan -> loan.held.size()).sum();
    }

    Stream<Holding> holdings() {
        return loans.stream().flatMap(loan -> loan.held.values().stream());
    }

    @Nullable
    Holding find(ContainerKey id) {
        return loans.stream()
                .map(loan -> loan.held.get(id))
                .filter(Objects::nonNull)
                .findAny()
                .orElse(null);
    }

    // What lenders say.

    /** One that is no longer wanted goes straight back. */
    void granted(Loan loan, Lent lent) {
        ContainerInfo info = lent.info();
        Overflow.Claim claim = loan.lender.clash == null && info.id().attempt().equals(application.attempt().id)
                ? overflow.take(application.applicant(), info.ask(), info.size())
                : null;
        if (claim == null) {
            loan.done.add(info.id());
        } else {
            if (news.isEmpty()) {
                turn.emit(new Effect.GrantWaits(application.id));
            }
            news.add(hold(loan, lent, claim));
        }
    }

    void ended(Loan loan, Exit exit) {
        ContainerKey id = exit.container();
        Holding holding = loan.held.get(id);
        if (holding != null) {
            end(holding, exit);
        } else if (!loan.hasDealtWith(id) && isMasters(loan, id)) {
            tell(loan, exit);
        } else if (!loan.telling.contains(id)) {
            loan.done.add(id);
        }
    }

    /**
     * Compares the lender's list with the books here.
     *
     * @param patienceMillis how long one may be missing from it: a lender that has restarted waits that long for its nodes
     */
    void audit(Loan loan, List<Lent> listed, long patienceMillis) {
        long now = turn.steadyMillis();
        for (Lent lent : listed) {
            Holding holding = loan.held.get(lent.info().id());
            if (holding != null) {
                holding.lent = holding.claim == null ? lent : holding.lent;
                holding.seenAt = now;
            } else if (!loan.hasDealtWith(lent.info().id())) {
                found(loan, lent);
            }
        }
        loan.held.values().stream()
                .filter(holding -> now - holding.seenAt >= patienceMillis)
                .toList()
                .forEach(holding -> abort(holding, "Its lender, %s, no longer has it.".formatted(loan.lender.name)));
        loan.givenUp.values().removeIf(at -> now - at >= patienceMillis);
    }

    void nodeChanged(NodeStatus node) {
        changedNodes.put(node.address().id(), node);
    }

    /** Tells the master that the loan's containers have ended, and that its nodes are lost with their files. */
    void writeOff(Loan loan, String cause) {
        List.copyOf(loan.held.values()).forEach(holding -> abort(holding, cause));
        for (NodeAddress node : loan.visited) {
            nodeChanged(NodeStatus.bare(node, NodeState.LOST, cause, Resources.NONE, turn.wallMillis()));
        }
        loan.visited.clear();
        loan.headroom = Resources.NONE;
    }

    /** It was granted to an earlier manager, or in a reply that was lost. */
    private void found(Loan loan, Lent lent) {
        ContainerKey id = lent.info().id();
        Attempt attempt = application.attempt();
        if (!isMasters(loan, id)) {
            loan.done.add(id);
        } else if (!lent.running()) {
            // The master may have it or not, so it can neither be granted nor quietly given back.
            tell(
                    loan,
                    new Exit(
                            id,
                            Exit.ABORTED,
                            "It was borrowed from %s, and had not started when the two managers lost touch."
                                    .formatted(loan.lender.name)));
        } else {
            Holding holding = hold(loan, lent, null);
            if (attempt.state() == AttemptState.RUNNING && !id.attempt().equals(attempt.id)) {
                news.add(holding);
            }
        }
    }

    /** Whether the present master may count on a container that the books here lack. */
    private boolean isMasters(Loan loan, ContainerKey id) {
        return (application.submission.keepContainers() || id.attempt().equals(application.attempt().id))
                && !loan.givenUp.containsKey(id)
                && !application.disowned.contains(id);
    }

    // What the master does.

    /** Returns the containers that earlier attempts have left to a master that registers, or all if it takes over. */
    List<Lent> registered(boolean takesOver) {
        endsSent = 0;
        news.removeIf(holding -> holding.claim == null);
        return holdings()
                .filter(holding -> holding.claim == null
                        && (takesOver || !holding.lent.info().id().attempt().equals(application.attempt().id)))
                .map(holding -> holding.lent)
                .toList();
    }

    /** It has heard the ends in the last delivery. */
    void acknowledge() {
        List<End> heard = ends.subList(0, endsSent);
        for (End end : heard) {
            end.loan().telling.remove(end.exit().container());
            end.loan().done.add(end.exit().container());
        }
        heard.clear();
        endsSent = 0;
    }

    /** Returns false for a container that is not borrowed. */
    boolean release(ContainerKey id, String diagnostics) {
        Holding holding = find(id);
        if (holding != null) {
            abort(holding, diagnostics);
            holding.loan.done.add(id);
        }
        return holding != null || loans.stream().anyMatch(loan -> loan.hasDealtWith(id));
    }

    /** The home's own delivery, with the lenders' news added. */
    Effect.Delivery addTo(Effect.Delivery own) {
        List<Lent> borrowed = new ArrayList<>(news.size());
        for (Holding holding : news) {
            if (holding.loan.held.containsKey(holding.lent.info().id())) {
                if (holding.claim != null) {
                    overflow.delivered(holding.claim);
                    holding.claim = null;
                }
                borrowed.add(holding.lent);
            }
        }
        news.clear();
        List<Exit> ended = new ArrayList<>(own.ended());
        for (; endsSent < ends.size(); endsSent++) {
            ended.add(ends.get(endsSent).exit());
        }
        List<NodeStatus> nodes = new ArrayList<>(own.changedNodes());
        nodes.addAll(changedNodes.values());
        changedNodes.clear();
        List<ContainerInfo> marked = new ArrayList<>(own.toBePreempted());
        Resources headroom = own.headroom();
        int nodeCount = own.nodes();
        for (Loan loan : loans) {
            loan.toBePreempted.stream()
                    .map(loan.held::get)
                    .filter(Objects::nonNull)
                    .forEach(holding -> marked.add(holding.lent.info()));
            if (loan.standing == LoanReply.Standing.OPEN) {
                headroom = loan.lender.hindrance() == null ? headroom.plus(loan.headroom) : headroom;
                nodeCount += loan.lender.nodes;
            }
        }
        return new Effect.Delivery(
                own.attempt(),
                own.granted(),
                ended,
                own.survivors(),
                borrowed,
                nodes,
                marked,
                own.resized(),
                headroom,
                nodeCount,
                own.priority());
    }

    /** Gives back the grants that the master has not heard of. */
    void dropGrants() {
        holdings().filter(holding -> holding.claim != null).toList().forEach(holding -> abort(holding, ""));
    }

    /** Each lender learns of the next attempt from its next order, and then ends what that may not keep. */
    void attemptEnded(String diagnostics) {
        news.clear();
        endsSent = 0;
        if (!application.submission.keepContainers()) {
            holdings().toList().forEach(holding -> abort(holding, diagnostics));
            endsSent = ends.size();
            acknowledge();
        }
        loans.forEach(loan -> loan.auditAt = Long.MIN_VALUE);
    }

    /** The application has ended. Each loan stays with its lender until that has heard so. */
    void close(int status, String diagnostics) {
        holdings()
                .toList()
                .forEach(holding -> end(holding, new Exit(holding.lent.info().id(), status, diagnostics)));
        for (Loan loan : loans) {
            loan.debts = null;
            loan.verdict = application.record.verdict();
        }
    }

    private Holding hold(Loan loan, Lent lent, Overflow.@Nullable Claim claim) {
        Holding holding = new Holding(loan, lent, claim, turn.steadyMillis());
        loan.held.put(lent.info().id(), holding);
        loan.visited.add(lent.info().node());
        application.useIsStale = true;
        return holding;
    }

    private void abort(Holding holding, String diagnostics) {
        holding.loan.givenUp.put(holding.lent.info().id(), turn.steadyMillis());
        end(holding, new Exit(holding.lent.info().id(), Exit.ABORTED, diagnostics));
    }

    private void end(Holding holding, Exit exit) {
        holding.loan.held.remove(exit.container());
        application.useIsStale = true;
        if (holding.claim != null) {
            overflow.putBack(holding.claim);
            holding.loan.done.add(exit.container());
        } else {
            turn.emit(new Effect.ContainerEnded(new EndedContainer(holding.lent.info(), exit, turn.wallMillis())));
            tell(holding.loan, exit);
        }
    }

    private void tell(Loan loan, Exit exit) {
        loan.telling.add(exit.container());
        ends.add(new End(loan, exit));
    }
}
