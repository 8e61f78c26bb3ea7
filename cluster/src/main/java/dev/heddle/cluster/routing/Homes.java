package dev.heddle.cluster.routing;

import dev.heddle.cluster.id.ApplicationKey;
import java.util.Optional;
import java.util.function.Supplier;

/** Where routers keep each application's {@link Home}. A home never changes, which is all that keeps a retry from running twice. */
public interface Homes {
    Optional<Home> find(ApplicationKey id);

    /** Stores the home unless the application has one, and returns the one that it has then. */
    Home claim(ApplicationKey id, Home home);

    /** Where a submission must go, whether it is the first, a retry, or one that races another through a second router. */
    default Home settle(ApplicationKey id, Supplier<Home> choice) {
        return find(id).orElseGet(() -> claim(id, choice.get()));
    }
}
