package dev.heddle.sim.clusters;

import dev.heddle.cluster.Command;
import dev.heddle.cluster.Effect;
import dev.heddle.cluster.loan.Federation;
import dev.heddle.cluster.loan.LoanReply;
import dev.heddle.scheduler.queue.Caller;
import dev.heddle.sim.replay.VirtualCluster;
import java.util.List;

/** Makes each manager's calls to each of the others, once a second. A real one makes four. */
final class Loans {
    private static final long INTERVAL_MILLIS = 1000;

    private final List<VirtualCluster> clusters;
    private long containers;

    Loans(List<VirtualCluster> clusters) {
        this.clusters = clusters;
    }

    void begin() {
        for (VirtualCluster home : clusters) {
            home.apply(new Command.Federate(new Federation(
                    home.name(),
                    home.epochs(),
                    clusters.stream()
                            .filter(other -> !other.equals(home))
                            .map(other -> Federation.Member.lender(other.name()))
                            .toList())));
        }
        clusters.get(0).after(INTERVAL_MILLIS, this::round);
    }

    /** How many have been lent. */
    long containers() {
        return containers;
    }

    /** Real managers call in no order, so each round begins with another. */
    private void round() {
        int first = (int) (clusters.get(0).millis() / INTERVAL_MILLIS % clusters.size());
        for (int home = first; home < first + clusters.size(); home++) {
            for (int lender = home + 1; lender < home + clusters.size(); lender++) {
                call(clusters.get(home % clusters.size()), clusters.get(lender % clusters.size()));
            }
        }
        clusters.get(0).after(INTERVAL_MILLIS, this::round);
    }

    private void call(VirtualCluster home, VirtualCluster lender) {
        for (Effect effect : home.apply(new Command.Borrow(lender.name()))) {
            if (effect instanceof Effect.CallLender call) {
                List<Effect> caused = lender.apply(new Command.Lend(
                        call.request(), lender.epochs(), order -> new Caller(order.user(), List.of(), true)));
                LoanReply reply = ((Effect.AnswerHome) caused.get(caused.size() - 1)).reply();
                reply.statements()
                        .forEach(statement -> containers += statement.granted().size());
                home.apply(new Command.LenderAnswered(lender.name(), reply));
            }
        }
    }
}
