package dev.heddle.cluster.simulation;

import dev.heddle.cluster.Command;
import dev.heddle.cluster.Effect;
import dev.heddle.cluster.id.ApplicationKey;
import dev.heddle.cluster.id.ContainerKey;
import dev.heddle.cluster.id.NodeKey;
import dev.heddle.cluster.model.ContainerInfo;
import dev.heddle.cluster.model.Exit;
import dev.heddle.cluster.model.NodeAddress;
import dev.heddle.cluster.scenario.Given;
import dev.heddle.scheduler.resource.Resources;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** An agent, and the processes on its node. It makes one call at a time, and gives a call up when the next is due. */
final class SimulatedAgent {
    static final Resources CAPACITY = Given.size(8, 8);

    final SimulatedCluster cluster;
    final String host;
    final Map<ContainerKey, ContainerInfo> running = new LinkedHashMap<>();
    final Set<ApplicationKey> files = new LinkedHashSet<>();

    private final Simulation world;
    private final Network network;
    private final NodeAddress address;
    private final Map<ContainerKey, Exit> kept = new LinkedHashMap<>();
    private final Set<ContainerKey> unreported = new LinkedHashSet<>();
    private final Set<ContainerKey> spentTokens = new HashSet<>();

    /** The run of the manager that it is registered with, or -1. */
    private long run = -1;

    private int responseId;
    private long call;
    private long downUntil;

    SimulatedAgent(Simulation world, SimulatedCluster cluster, String host) {
        this.cluster = cluster;
        this.world = world;
        this.host = host;
        network = world.network;
        address = new NodeAddress(new NodeKey(host, 8041), 8042, "/rack");
        network.every(1000 + network.random.nextInt(50), () -> true, this::call);
    }

    /** After a loss of power nothing runs; after a restart of the agent alone, everything still does. */
    void restart(boolean losesPower, long millis) {
        if (losesPower) {
            running.clear();
            kept.clear();
            unreported.clear();
        }
        run = -1;
        call++;
        downUntil = network.now + millis;
    }

    boolean start(ContainerInfo container, long grantedBy) {
        if (grantedBy != run || !spentTokens.add(container.id())) {
            return running.containsKey(container.id());
        }
        running.put(container.id(), container);
        files.add(container.id().application());
        if (container.master()) {
            new SimulatedMaster(world, this, container);
        } else {
            network.after(network.random.nextInt(500, 8000), () -> end(container.id(), network.chance(0.05) ? 1 : 0));
        }
        return true;
    }

    void end(ContainerKey id, int status) {
        if (running.remove(id) != null) {
            kept.put(id, new Exit(id, status, ""));
            unreported.add(id);
        }
    }

    private void call() {
        if (network.now >= downUntil) {
            if (run < 0) {
                register(++call);
            } else {
                heartbeat(++call);
            }
        }
    }

    private void register(long thisCall) {
        Command.RegisterNode request = new Command.RegisterNode(
                address,
                CAPACITY,
                "",
                null,
                Map.of(),
                List.copyOf(running.values()),
                List.copyOf(kept.values()),
                List.copyOf(files));
        cluster.call(host, manager -> {
            // A registration does not outlive its connection, which the agent closes when it gives the call up.
            if (thisCall == call) {
                manager.register(request);
                network.send(host, () -> {
                    if (thisCall == call) {
                        call++;
                        run = manager.run;
                        responseId = 0;
                    }
                });
            }
        });
    }

    private void heartbeat(long thisCall) {
        int id = responseId;
        Set<ContainerKey> listed = new LinkedHashSet<>(running.keySet());
        List<Exit> exits =
                unreported.stream().map(kept::get).filter(Objects::nonNull).toList();
        long sentTo = run;
        cluster.call(host, manager -> {
            if (sentTo != run) {
                return;
            }
            SimulatedManager.Orders orders = manager.heartbeat(address.id(), id, listed, exits);
            network.send(host, () -> {
                if (thisCall == call) {
                    call++;
                    exits.forEach(exit -> unreported.remove(exit.container()));
                    obey(orders);
                }
            });
        });
    }

    private void obey(SimulatedManager.Orders orders) {
        responseId = orders.responseId();
        run = responseId < 0 ? -1 : run;
        for (Effect order : orders.effects()) {
            if (order instanceof Effect.StopContainer stop) {
                end(stop.container(), Exit.KILLED_BY_MANAGER);
            } else if (order instanceof Effect.AcknowledgeExit heard) {
                kept.remove(heard.container());
            } else {
                ApplicationKey application = ((Effect.CleanUp) order).application();
                running.keySet().removeIf(id -> id.application().equals(application));
                kept.keySet().removeIf(id -> id.application().equals(application));
                files.remove(application);
            }
        }
    }
}
