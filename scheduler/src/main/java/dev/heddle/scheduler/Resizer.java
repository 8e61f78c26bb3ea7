package dev.heddle.scheduler;

import dev.heddle.scheduler.ask.Role;
import dev.heddle.scheduler.index.Shapes;
import dev.heddle.scheduler.reason.RefusedException;
import dev.heddle.scheduler.resource.Estimates;
import dev.heddle.scheduler.resource.Resources;
import org.jspecify.annotations.Nullable;

/**
 * Changes what a grant holds: its size when its master asks, and its charge when an estimate does. Part of
 * {@link Scheduler}, and called on its thread.
 */
public final class Resizer {
    private final Asks asks;
    private final Books books;
    private final Sizes sizes;
    private final Conditions conditions;

    Resizer(Asks asks, Books books, Sizes sizes, Conditions conditions) {
        this.asks = asks;
        this.books = books;
        this.sizes = sizes;
        this.conditions = conditions;
    }

    /**
     * Charges the application's asks by these estimates, where its queue has opted in. A gang is always charged in full,
     * because the loss of one member would stop them all.
     *
     * @return whether those in force have changed; if so, each of its grants needs a {@link #recharge}
     */
    public boolean estimate(Applicant applicant, Estimates offered) {
        // Estimates add to the sizes in play, and must leave enough of those for users' own asks.
        boolean applies = applicant.queue.spec.rightSize()
                && applicant.terms.gang() == null
                && conditions.shapes.inUse() < Shapes.MAX_IN_USE / 2;
        Estimates estimates = applies ? offered : Estimates.NONE;
        if (estimates.equals(applicant.estimates)) {
            return false;
        }
        applicant.estimates = estimates;
        asks.recharge(applicant);
        return true;
    }

    /** A higher charge may take a machine past its capacity. It then takes nothing new, and its agent makes room if it must. */
    public void recharge(Grant grant) {
        if (!chargeFor(grant, grant.size).equals(grant.charged)) {
            settle(grant, grant.size);
        }
    }

    /**
     * Gives a grant another size. Its growth is an ask like any other, for the difference and on its own machine, so it
     * waits its turn and obeys every limit. A decrease withdraws it.
     *
     * @return whether that is done. If not, a grant of the difference will follow, for {@link #absorb}.
     */
    public boolean resize(Grant grant, Resources wanted, boolean larger) {
        Applicant applicant = grant.applicant();
        if (larger && (grant.growth != null || applicant.formation != null)) {
            throw new RefusedException(
                    RefusedException.Code.CONFLICT, "The container, or its gang, is already waiting for room.");
        }
        sizes.check(wanted, applicant.queue, applicant.id);
        Resources size = sizes.normalise(wanted, applicant.queue);
        boolean sameDevices = conditions.gpu < 0 || size.get(conditions.gpu) == grant.size.get(conditions.gpu);
        if (!sameDevices || !(larger ? grant.size.fitsIn(size) : size.fitsIn(grant.size))) {
            throw new RefusedException(
                    RefusedException.Code.INVALID_ASK,
                    "An increase lowers nothing, a decrease raises nothing, and neither changes a container's GPUs.");
        }
        if (grant.growth != null) {
            asks.close(grant.growth);
        }
        Resources more = chargeFor(grant, size).less(grant.charged);
        if (larger && !more.isNone()) {
            grant.growth = asks.askToGrow(new Ask.Growth(grant, size), more);
            return false;
        }
        settle(grant, size);
        return true;
    }

    /** Adds a grant of a difference to the grant that waited for it, and returns that. Null for any other grant. */
    public @Nullable Grant absorb(Grant difference) {
        Ask.Growth growth = difference.ask == null ? null : difference.ask.growth;
        if (growth == null) {
            return null;
        }
        asks.delivered(difference);
        books.release(difference);
        Grant grant = growth.grant();
        grant.growth = null;
        settle(grant, growth.size());
        return grant;
    }

    private void settle(Grant grant, Resources size) {
        books.change(grant, size, chargeFor(grant, size));
    }

    private Resources chargeFor(Grant grant, Resources size) {
        return conditions.charge(size, grant.applicant(), Role.of(grant.master, grant.key.priority()));
    }
}
