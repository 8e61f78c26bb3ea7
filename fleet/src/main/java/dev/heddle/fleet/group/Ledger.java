package dev.heddle.fleet.group;

import dev.heddle.fleet.FleetException;
import dev.heddle.fleet.config.Target;
import dev.heddle.fleet.orders.Orders;
import dev.heddle.fleet.repository.Repository;
import dev.heddle.fleet.trust.FleetKey;
import java.util.Optional;
import java.util.function.UnaryOperator;

/** A target's orders in the repository. Any number of processes may change them at once. For one thread. */
final class Ledger {
    private static final int MAX_TRIES = 100;

    private final Repository repository;
    private final FleetKey key;
    private final String name;

    /** Checking a signature is slow, and the orders seldom change. */
    private String lastSealed = "";

    private Orders last = Orders.NONE;

    Ledger(Repository repository, FleetKey key, Target target) {
        this.repository = repository;
        this.key = key;
        this.name = Orders.key(target);
    }

    Orders read() {
        return open(repository.read(name));
    }

    /** Applies a change to the latest orders, again if someone else was quicker, and returns the result. */
    Orders update(UnaryOperator<Orders> change) {
        for (int tries = 0; tries < MAX_TRIES; tries++) {
            Optional<Repository.Stored> stored = repository.read(name);
            Orders before = open(stored);
            Orders after = change.apply(before);
            if (after.equals(before)) {
                return before;
            }
            if (repository.replace(
                    name, stored.map(Repository.Stored::tag).orElse(null), key.sign(name, after.next()))) {
                return after.next();
            }
        }
        throw new FleetException("Others keep changing the repository's %s. Try again.".formatted(name));
    }

    private Orders open(Optional<Repository.Stored> stored) {
        if (stored.isEmpty()) {
            return Orders.NONE;
        }
        String sealed = stored.get().content();
        if (sealed.isEmpty() || !sealed.equals(lastSealed)) {
            last = key.openSigned(name, sealed, Orders.class);
            lastSealed = sealed;
        }
        return last;
    }
}
