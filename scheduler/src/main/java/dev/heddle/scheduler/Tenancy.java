package dev.heddle.scheduler;

import dev.heddle.scheduler.index.RankedSet;
import dev.heddle.scheduler.index.ShapeSet;
import dev.heddle.scheduler.queue.UserLimit;
import dev.heddle.scheduler.resource.Resources;
import dev.heddle.scheduler.resource.Tally;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the users of one leaf within its {@link UserLimit}. A user who is found over it is parked, with all of their
 * applications at once, until their use falls or the limit rises.
 */
final class Tenancy {
    private final Account account;
    private final Map<String, Tenant> tenants = new LinkedHashMap<>();
    private final NavigableSet<Tenant> blocked = new TreeSet<>(
            Comparator.<Tenant>comparingDouble(tenant -> tenant.blockedAt).thenComparingLong(tenant -> tenant.serial));

    /** The use and the weights of the users who wait for more. */
    private @Nullable Tally activeUse;

    private double activeWeight;

    // The rule in the terms that each grant needs, as of the last rerankAll.
    private double minimumFraction;
    private double guaranteedShare;
    private double cap;

    Tenancy(Account account) {
        this.account = account;
    }

    /** Null if the leaf does not limit users. */
    @Nullable
    Tenant join(String user) {
        if (account.queue.spec.userLimit() == null) {
            return null;
        }
        Tenant tenant = tenants.computeIfAbsent(
                user, name -> new Tenant(name, rule().weights().getOrDefault(name, 1.0), account));
        tenant.seats++;
        return tenant;
    }

    void leave(Tenant tenant) {
        if (--tenant.seats == 0) {
            unblock(tenant);
            tenants.remove(tenant.user);
        }
    }

    /** One of the tenant's seats has begun (1) or ceased (-1) to wait. */
    void waitingChanged(Tenant tenant, int change) {
        boolean wasActive = tenant.waitingSeats > 0;
        tenant.waitingSeats += change;
        if (wasActive != tenant.waitingSeats > 0) {
            activeUse().add(tenant.used.value(), change);
            activeWeight += change * tenant.weight;
        }
    }

    void booked(Tenant tenant, Resources amount, int sign) {
        if (tenant.waitingSeats > 0) {
            activeUse().add(amount, sign);
        }
        unblock(tenant);
    }

    /** The best seat of any tenant. No tenant has one better than its own place, which is what ends the search early. */
    Contender first(RankedSet.Entry<Contender> firstTenant, ShapeSet shapes) {
        RankedSet.Entry<Contender> best = bestSeat(firstTenant, shapes);
        for (RankedSet.Entry<Contender> tenant = account.ranking.next(firstTenant, shapes, true);
                tenant != null && tenant.isBefore(best);
                tenant = account.ranking.next(tenant, shapes, true)) {
            RankedSet.Entry<Contender> seat = bestSeat(tenant, shapes);
            best = seat.isBefore(best) ? seat : best;
        }
        return best.value();
    }

    boolean isOverLimit(Tenant tenant) {
        return tenant.share > limit(tenant) + Contender.EPSILON;
    }

    /** As a dominant share of the partition. */
    double limit(Tenant tenant) {
        return tenant.weight * Math.min(equalPart(), cap);
    }

    /** The most that the tenant may have, with or without rivals. */
    double cap(Tenant tenant) {
        return tenant.weight * cap;
    }

    /** How far the tenant could grow. One who has no rival is not held to an equal part, which rises with its own use. */
    double attainable(Tenant tenant) {
        boolean alone = activeWeight <= (tenant.waitingSeats > 0 ? tenant.weight : 0) + Contender.EPSILON;
        return alone || minimumFraction >= 1 ? tenant.weight * cap : limit(tenant);
    }

    /** Whether it is {@link UserLimit#factor} that sets the limit. */
    boolean isCapped() {
        return cap <= equalPart();
    }

    void block(Tenant tenant) {
        unblock(tenant);
        tenant.blockedAt = tenant.share / tenant.weight;
        blocked.add(tenant);
        tenant.rerankUpward();
    }

    void unblockThoseWithinLimit() {
        while (!blocked.isEmpty() && !isOverLimit(blocked.first())) {
            Tenant tenant = blocked.first();
            unblock(tenant);
            tenant.rerank();
        }
    }

    void rerankAll() {
        UserLimit rule = account.queue.spec.userLimit();
        if (rule != null) {
            minimumFraction = rule.minimumFraction().value();
            guaranteedShare = account.guaranteedShare();
            cap = rule.factor().value() < 0
                    ? Double.POSITIVE_INFINITY
                    : rule.factor().value() * guaranteedShare;
        }
        for (Tenant tenant : tenants.values()) {
            unblock(tenant);
            tenant.measure();
            tenant.rerank();
        }
    }

    UserLimit rule() {
        return Objects.requireNonNull(account.queue.spec.userLimit());
    }

    private double equalPart() {
        double active = activeUse().dominantShareOf(account.partition.measure);
        double least = minimumFraction * Math.max(guaranteedShare, account.share);
        return Math.max(least, activeWeight > Contender.EPSILON ? active / activeWeight : active);
    }

    private void unblock(Tenant tenant) {
        if (!Double.isNaN(tenant.blockedAt)) {
            blocked.remove(tenant);
            tenant.blockedAt = Double.NaN;
        }
    }

    private Tally activeUse() {
        if (activeUse == null) {
            activeUse = new Tally(account.conditions.types);
        }
        return activeUse;
    }

    private static RankedSet.Entry<Contender> bestSeat(RankedSet.Entry<Contender> tenant, ShapeSet shapes) {
        return Objects.requireNonNull(((Tenant) tenant.value()).ranking.first(shapes));
    }
}
