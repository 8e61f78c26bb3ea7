package dev.heddle.bench.wire;

import dev.heddle.scheduler.resource.Resources;
import dev.heddle.sim.swarm.Application;
import dev.heddle.sim.swarm.Demand;
import dev.heddle.sim.swarm.FakeMaster;
import dev.heddle.sim.swarm.Lifetime;
import dev.heddle.sim.swarm.Load;
import dev.heddle.sim.swarm.Swarm;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/**
 * How soon a manager grants again after it was killed with 10,000 live applications in its store. Each of them holds a
 * container, registers again by itself, and then wants one more.
 */
public final class Restart {
    private static final int NODES = 1_000;
    private static final int APPLICATIONS = 10_000;
    private static final int QUEUES = 100;
    private static final Resources SMALL = Resources.ofMibAndCores(1024, 1);
    private static final Demand ONE = Demand.of(1, SMALL, Lifetime.FOREVER);
    private static final Duration POLL = Duration.ofSeconds(5);
    private static final Duration STEP = Duration.ofMillis(50);
    private static final Duration PATIENCE = Duration.ofMinutes(2);

    private Restart() {}

    /** Takes the number of rounds. */
    public static void main(String[] args) throws IOException, InterruptedException {
        List<String> queues = Load.numberedQueues(QUEUES);
        try (ManagerProcess manager = new ManagerProcess(Contender.HEDDLE, queues, List.of("-Xms2g", "-Xmx2g"));
                Swarm swarm = manager.swarm()) {
            swarm.addNodes(NODES, SMALL.times(128), NODES, List.of());
            List<FakeMaster> masters = IntStream.range(0, APPLICATIONS)
                    .mapToObj(i -> swarm.submit(new Application("restart", "sim", queues.get(i % QUEUES), POLL))
                            .want(ONE))
                    .toList();
            swarm.runUntilJoined(left -> {});
            System.out.println(
                    "seconds: start to active; active to the last node, the first grant, a grant for every master; containers lost");
            for (int round = Integer.parseInt(args[0]); round > 0; round--) {
                swarm.run(POLL.multipliedBy(3));
                measure(manager, swarm, masters);
            }
            manager.printViolations(swarm);
        }
    }

    private static void measure(ManagerProcess manager, Swarm swarm, List<FakeMaster> masters) throws IOException {
        manager.crashAndRestart();
        swarm.restartMeasurement();
        long started = System.nanoTime();
        long before = swarm.containers();
        masters.forEach(master -> master.want(ONE));
        while (!manager.isReady()) {
            swarm.run(STEP);
        }
        long active = System.nanoTime();
        List<BooleanSupplier> stages = List.of(
                () -> swarm.measurement().nodeResyncs() >= NODES,
                () -> swarm.containers() > before,
                () -> swarm.containers() >= before + APPLICATIONS);
        double[] seconds = new double[stages.size()];
        while (DoubleStream.of(seconds).anyMatch(each -> each == 0)) {
            swarm.run(STEP);
            if (System.nanoTime() - active > PATIENCE.toNanos()) {
                throw new IllegalStateException("Not every master had its grant after " + PATIENCE);
            }
            for (int i = 0; i < seconds.length; i++) {
                if (seconds[i] == 0 && stages.get(i).getAsBoolean()) {
                    seconds[i] = (System.nanoTime() - active) / 1e9;
                }
            }
        }
        System.out.printf(
                "%6.1f; %6.1f %6.1f %6.1f; %d%n",
                (active - started) / 1e9,
                seconds[0],
                seconds[1],
                seconds[2],
                swarm.measurement().lost());
    }
}
