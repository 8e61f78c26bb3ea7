package dev.heddle.bench.wire;

import dev.heddle.sim.swarm.Load;
import dev.heddle.sim.swarm.Swarm;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** The page of nodes, and the REST list of them, with 40,000 idle nodes under stock and under Heddle. */
public final class NodesPage {
    private static final int NODES = 40_000;
    private static final String CONSOLE = "http://127.0.0.1:8088";

    private NodesPage() {}

    public static void main(String[] args) throws IOException, InterruptedException {
        for (Contender contender : List.of(Contender.FAIR, Contender.HEDDLE)) {
            // At its usual pace, heartbeats alone would fill stock's cores.
            try (ManagerProcess manager = new ManagerProcess(
                            contender, Map.of("yarn.resourcemanager.nodemanagers.heartbeat-interval-ms", "10000"));
                    Swarm swarm = manager.swarm()) {
                swarm.addNodes(NODES, Load.Standard.GIANT.load().nodeSize(), 8, List.of());
                swarm.runUntilJoined(left -> {});
                swarm.run(Duration.ofSeconds(15));
                CompletableFuture<Void> timed = CompletableFuture.runAsync(() -> {
                    System.out.printf(
                            "%-6s page: %s%n",
                            contender,
                            contender == Contender.HEDDLE
                                    ? PageTimer.time(CONSOLE + "/nodes", "\tRUNNING")
                                    : PageTimer.time(CONSOLE + "/cluster/nodes", "\"RUNNING\""));
                    System.out.printf(
                            "%-6s REST: %s%n",
                            contender, PageTimer.time(CONSOLE + "/ws/v1/cluster/nodes", "nodeHostName"));
                });
                swarm.runUntil(timed::isDone, Duration.ofMinutes(10));
                timed.join();
            }
        }
    }
}
