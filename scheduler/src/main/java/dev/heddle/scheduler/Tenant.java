package dev.heddle.scheduler;

import dev.heddle.scheduler.index.RankedSet;
import dev.heddle.scheduler.resource.Resources;
import java.util.ArrayList;
import java.util.List;

/** One user's applications in a leaf that limits users. It stands where its first application would. */
final class Tenant extends Contender {
    final String user;
    final double weight;
    final Account account;
    final RankedSet<Contender> ranking = new RankedSet<>();
    final List<Reservation> reservations = new ArrayList<>(0);

    long lastGrantAt;
    int seats;
    int waitingSeats;

    /** Its use over its weight when it was found to be over the limit; NaN while it is not parked for that. */
    double blockedAt = Double.NaN;

    Tenant(String user, double weight, Account account) {
        super(account.partition, account.conditions);
        this.user = user;
        this.weight = weight;
        this.account = account;
    }

    @Override
    Account parent() {
        return account;
    }

    @Override
    void book(Resources amount, int sign) {
        super.book(amount, sign);
        account.tenancy.booked(this, amount, sign);
        if (sign > 0) {
            lastGrantAt = conditions.now;
        } else if (!reservations.isEmpty()) {
            partition.ripening.addAll(reservations);
        }
    }

    @Override
    void rerank() {
        RankedSet.Entry<Contender> first = ranking.first(ranking.shapes());
        if (first == null || !Double.isNaN(blockedAt)) {
            account.ranking.remove(entry);
        } else {
            account.ranking.putLike(entry, first, ranking.shapes());
        }
    }
}
