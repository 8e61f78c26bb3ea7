package dev.heddle.bench.wire;

import dev.heddle.api.ApplicationFilter;
import dev.heddle.api.Operations;
import dev.heddle.api.PageRequest;
import dev.heddle.sim.swarm.Load;
import dev.heddle.sim.swarm.Measurement;
import dev.heddle.sim.swarm.Swarm;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;

/** Heddle under the giant load: ten steady minutes with an operator at work, then a kill, and the cost of a connection. */
public final class Giant {
    private static final Load LOAD = Load.Standard.GIANT.load();
    private static final Duration WARM_UP = Duration.ofSeconds(Long.getLong("warm-up", 120));
    private static final Duration MEASURED = Duration.ofSeconds(Long.getLong("time", 600));
    private static final Duration AFTERMATH = Duration.ofSeconds(45);
    private static final Duration BETWEEN_COMMANDS = Duration.ofSeconds(5);

    private final ManagerProcess manager;
    private final Swarm swarm;

    private Giant(ManagerProcess manager, Swarm swarm) {
        this.manager = manager;
        this.swarm = swarm;
    }

    public static void main(String[] args) throws IOException, InterruptedException {
        try (ManagerProcess manager = new ManagerProcess(Contender.HEDDLE, LOAD.queues());
                Swarm swarm = manager.swarm()) {
            LOAD.addNodesTo(swarm);
            swarm.runUntilJoined(left -> {});
            LOAD.addApplicationsTo(swarm);
            swarm.runUntilJoined(left -> {});
            Giant giant = new Giant(manager, swarm);
            giant.operate(WARM_UP);
            giant.steady();
            giant.crash();
            manager.printViolations(swarm);
        }
        System.out.printf(
                "live heap for each connection: %,d bytes%n",
                (heapWith(LOAD.connections()) - heapWith(1)) / (LOAD.connections() - 1));
    }

    /** Runs the swarm, with an operator at work, and gives the longest that each command took. */
    private Map<String, Double> operate(Duration time) {
        Operations operator = manager.operations();
        String application = operator.applications(ApplicationFilter.ALL, new PageRequest(null, 1))
                .items()
                .get(0)
                .id();
        String node = operator.nodes(new PageRequest(null, 1)).items().get(0).id();
        Map<String, Runnable> commands = new TreeMap<>(Map.of(
                "queues", operator::queues,
                "1,000 nodes", () -> operator.nodes(new PageRequest(null, PageRequest.MAX_LIMIT)),
                "why", () -> operator.why(application),
                "drain --cancel", () -> operator.cancelDrain(node)));
        Map<String, Double> slowest = new TreeMap<>();
        for (long end = System.nanoTime() + time.toNanos(); System.nanoTime() < end; swarm.run(BETWEEN_COMMANDS)) {
            commands.forEach((name, command) -> slowest.merge(name, secondsOf(command), Math::max));
        }
        return slowest;
    }

    private void steady() throws IOException {
        swarm.restartMeasurement();
        double cpuBefore = manager.cpuSeconds();
        Map<String, Double> slowest = operate(MEASURED);
        Measurement seen = swarm.measurement();
        System.out.printf(
                "over %.0f s: %,.0f grants a second, and %,d in the worst; heartbeats at most %.1f s apart; %d nodes expired%n",
                seen.seconds(),
                seen.containersPerSecond(),
                seen.fewestInASecond(),
                seen.longestSilenceSeconds(),
                seen.nodeResyncs());
        System.out.printf(
                "%,.0f heartbeats a second; cores: manager %.2f, swarm %.2f%n",
                seen.heartbeats() / seen.seconds(),
                (manager.cpuSeconds() - cpuBefore) / seen.seconds(),
                seen.swarmCores());
        slowest.forEach((name, seconds) -> System.out.printf("slowest %s: %.2f s%n", name, seconds));
        System.out.printf("live heap: %,d MiB%n", manager.liveHeapBytes() >> 20);
        swarm.run(BETWEEN_COMMANDS);
    }

    /** The swarm goes on meanwhile. */
    private double secondsOf(Runnable command) {
        CompletableFuture<Double> seconds = CompletableFuture.supplyAsync(() -> {
            long start = System.nanoTime();
            command.run();
            return (System.nanoTime() - start) / 1e9;
        });
        while (!seconds.isDone()) {
            swarm.run(Duration.ofMillis(20));
        }
        return seconds.join();
    }

    private void crash() throws IOException {
        manager.crashAndRestart();
        long started = System.nanoTime();
        swarm.restartMeasurement();
        while (!manager.isReady()) {
            swarm.run(Duration.ofMillis(20));
        }
        // Grants of the former manager may still have been on their way.
        long earlier = swarm.containers();
        if (!swarm.runUntil(() -> swarm.containers() > earlier, Duration.ofMinutes(2))) {
            throw new IllegalStateException("Nothing was granted in two minutes");
        }
        double seconds = (System.nanoTime() - started) / 1e9;
        swarm.run(AFTERMATH);
        Measurement seen = swarm.measurement();
        System.out.printf(
                "after a kill: granting %.1f s after its start; %,d nodes registered again; %d containers lost%n",
                seconds, seen.nodeResyncs(), seen.lost());
    }

    private static long heapWith(int connections) throws IOException, InterruptedException {
        try (ManagerProcess manager = new ManagerProcess(Contender.HEDDLE, LOAD.queues());
                Swarm swarm = manager.swarm()) {
            swarm.addNodes(LOAD.connections(), LOAD.nodeSize(), connections, List.of());
            swarm.runUntilJoined(left -> {});
            swarm.run(Duration.ofSeconds(3));
            return manager.liveHeapBytes();
        }
    }
}
