package dev.heddle.cluster.simulation;

import dev.heddle.cluster.Command;
import dev.heddle.cluster.loan.EpochRange;
import dev.heddle.cluster.model.Durable;
import dev.heddle.cluster.model.NodeOverride;
import dev.heddle.cluster.scenario.MemoryStore;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/** One cluster: its store, its agents, and whichever manager it has now. */
final class SimulatedCluster {
    /** Of each cluster. No simulation restarts a manager this often. */
    static final int EPOCHS = 1000;

    final String name;
    final EpochRange epochs;
    final MemoryStore store = new MemoryStore();
    final List<SimulatedAgent> agents = new ArrayList<>();

    /** Null while it is down. */
    SimulatedManager manager;

    long pausedUntil;
    long storeFailsUntil;

    private final Simulation world;
    private final Network network;
    private final Set<String> drained = new HashSet<>();
    private long runs;

    SimulatedCluster(Simulation world, int number, int nodes) {
        this.world = world;
        network = world.network;
        name = "cluster" + number;
        epochs = new EpochRange((long) number * EPOCHS, EPOCHS);
        for (int node = nodes; node > 0; node--) {
            agents.add(new SimulatedAgent(world, this, name + "-node" + node));
        }
    }

    void begin() {
        startManager();
        network.every(1000, () -> true, () -> whenUp(SimulatedManager::tick));
        network.every(200, () -> true, () -> whenUp(up -> up.commit(network.now < storeFailsUntil)));
    }

    void call(String host, Consumer<SimulatedManager> request) {
        SimulatedManager dialled = manager;
        network.send(
                host,
                () -> whenUp(up -> {
                    if (up == dialled) {
                        request.accept(up);
                    }
                }));
    }

    void whenUp(Consumer<SimulatedManager> action) {
        if (manager != null && network.now >= pausedUntil) {
            action.accept(manager);
        }
    }

    /** Any number of the writes that were under way may have landed, even a part of one command's. */
    void crashManager(long millis) {
        if (manager != null) {
            store.commit(network.random.nextInt(store.pending() + 1));
            store.dropPending();
            manager = null;
            network.after(millis, this::startManager);
        }
    }

    void toggleDrain(String host, long millis) {
        setDrain(host, drained.add(host) ? Long.valueOf(world.time().wallMillis() + millis) : null);
    }

    void cancelDrains() {
        network.every(1000, () -> !drained.isEmpty(), () -> agents.forEach(agent -> setDrain(agent.host, null)));
    }

    private void startManager() {
        manager = new SimulatedManager(world, this, runs++);
        world.managerStarted(this);
    }

    private void setDrain(String host, Long deadline) {
        whenUp(up -> up.change(
                new Command.ChangeNodes(settings -> {
                    Map<String, NodeOverride> overrides = new HashMap<>(settings.overrides());
                    overrides.put(host, NodeOverride.NONE.withDrainDeadline(deadline));
                    return new Durable.NodeSettings(Map.of(), overrides);
                }),
                () -> {
                    if (deadline == null) {
                        drained.remove(host);
                    }
                }));
    }
}
