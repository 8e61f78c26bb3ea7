package dev.heddle.cluster.simulation;

import dev.heddle.cluster.Command;
import dev.heddle.cluster.id.ApplicationKey;
import dev.heddle.cluster.routing.Home;
import dev.heddle.cluster.routing.Homes;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** Routers side by side over one store of homes. Each try of a client's meets a router that would now choose otherwise. */
final class SimulatedRouters implements Homes {
    private final Simulation world;
    private final Network network;
    private final Map<ApplicationKey, Home> stored = new HashMap<>();

    SimulatedRouters(Simulation world) {
        this.world = world;
        network = world.network;
    }

    /** A router may die, or lose touch, before and after it has stored the home, and after the home has taken the application. */
    void submit(Command.Submit submit, Runnable acknowledge) {
        network.send("client", () -> {
            Home home = world.bug == Bug.ROUTES_A_RETRY_AFRESH
                    ? choose()
                    : settle(submit.submission().id(), this::choose);
            SimulatedCluster cluster = world.cluster(home.cluster());
            cluster.call(cluster.name, up -> up.submit(submit, () -> network.send("client", acknowledge)));
        });
    }

    /** Another router's claim may land between this look and the claim that follows it. */
    @Override
    public Optional<Home> find(ApplicationKey id) {
        return network.chance(0.3) ? Optional.empty() : Optional.ofNullable(stored.get(id));
    }

    @Override
    public Home claim(ApplicationKey id, Home home) {
        return stored.computeIfAbsent(id, first -> home);
    }

    /** Mostly the first, so that it has to borrow. */
    private Home choose() {
        int number = network.random.nextBoolean() ? 0 : network.random.nextInt(world.clusters.size());
        return new Home(world.clusters.get(number).name, "ana", "");
    }
}
