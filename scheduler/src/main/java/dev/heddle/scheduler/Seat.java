package dev.heddle.scheduler;

import dev.heddle.scheduler.index.RankedSet;
import dev.heddle.scheduler.queue.Ordering;
import dev.heddle.scheduler.resource.Resources;
import dev.heddle.scheduler.resource.Tally;
import org.jspecify.annotations.Nullable;

/** One application's books in one partition, and its asks there in the order in which they are served. */
final class Seat extends Contender {
    final Applicant applicant;
    final RankedSet<Ask> asks = new RankedSet<>();
    final Tally waiting;
    final Spell overtaken = new Spell();

    Account account;

    @Nullable
    Tenant tenant;

    @Nullable
    QueueHold hold;

    long waitingCount;

    /** Its entitlement when it last lost a container, if that was to preemption; else zero. */
    double preemptedAt;

    int reservations;

    /** How many of its reservations in a row have come to nothing, and until when it makes no new one. */
    int idleReservations;

    long restsUntil = Long.MIN_VALUE;

    /** In an elastic cluster: the machines that it has used, and when it last found room on one of them. */
    private @Nullable Footprint footprint;

    long lastAtHome;

    Seat(Applicant applicant, Account account) {
        super(account.partition, account.conditions);
        this.applicant = applicant;
        this.account = account;
        waiting = new Tally(conditions.types);
    }

    @Override
    Contender parent() {
        return tenant != null ? tenant : account;
    }

    @Override
    void rerank() {
        if (account.ordering == Ordering.FIFO) {
            siblings().put(entry, -(long) applicant.priority, 0, applicant.serial, asks.shapes());
        } else {
            siblings().put(entry, 0, useUnder(account.ordering), applicant.serial, asks.shapes());
        }
    }

    /** Whether no limit of its user's or of its queues' forbids one more container of this size. */
    boolean mayTake(Resources size) {
        return !isOverUserLimit() && account.hasRoomFor(size, false);
    }

    /** The least of what its user, its queues and the partition have left. */
    Resources headroom() {
        partition.refresh();
        Resources room = partition.free();
        for (Account at = account; at != null; at = at.above) {
            room = at.ceiling == null ? room : room.min(at.ceiling.less(at.used.value()));
        }
        return tenant == null
                ? room
                : room.min(partition
                        .total()
                        .times(Math.min(1, account.tenancy.attainable(tenant)))
                        .less(tenant.used.value()));
    }

    Footprint footprint() {
        if (footprint == null) {
            footprint = new Footprint();
        }
        return footprint;
    }

    boolean isOverUserLimit() {
        return tenant != null && account.tenancy.isOverLimit(tenant);
    }

    void addWaiting(Resources size, long count) {
        boolean waited = waitingCount > 0;
        waiting.add(size, count);
        waitingCount += count;
        if (tenant != null && waited != waitingCount > 0) {
            account.tenancy.waitingChanged(tenant, waited ? -1 : 1);
        }
    }

    /** Brings its books into an account. With {@link #detach}, this is all that a move or a reload needs. */
    void attach(Account newAccount) {
        account = newAccount;
        account.seats.add(this);
        countSeat(1);
        tenant = account.tenancy.join(applicant.user);
        if (tenant != null && waitingCount > 0) {
            account.tenancy.waitingChanged(tenant, 1);
        }
        rerank();
        parent().charge(used.value(), 1);
    }

    void detach() {
        if (hold != null) {
            hold.cancel();
        }
        siblings().remove(entry);
        if (tenant != null && waitingCount > 0) {
            account.tenancy.waitingChanged(tenant, -1);
        }
        parent().charge(used.value(), -1);
        if (tenant != null) {
            account.tenancy.leave(tenant);
            tenant = null;
        }
        countSeat(-1);
        account.seats.remove(this);
    }

    private void countSeat(int change) {
        boolean wasActive = account.seatCount > 0;
        account.countSeat(change);
        if (wasActive != account.seatCount > 0) {
            partition.invalidate();
        }
    }

    private RankedSet<Contender> siblings() {
        return tenant != null ? tenant.ranking : account.ranking;
    }
}
