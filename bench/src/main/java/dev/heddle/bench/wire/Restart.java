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

/**
 * How soon a manager grants again after it was killed with 10,000 live applications in its store. Each of them holds a
 * container and registers again by itself, and one more application waits for a grant.
 */
public final class Restart {
    private static final int NODES = 1_000;
    private static final int APPLICATIONS = 10_000;
    private static final int QUEUES = 100;
    private static final Resources SMALL = Resources.ofMibAndCores(1024, 1);
    private static final Duration POLL = Duration.ofSeconds(5);
    private static final Duration PATIENCE = Duration.ofMinutes(2);

    private Restart() {}

    /** Takes the number of rounds. */
    public static void main(String[] args) throws IOException, InterruptedException {
        List<String> queues = Load.numberedQueues(QUEUES);
        Load load = new Load(
                NODES,
                SMALL.times(32),
                Load.ONE_EACH,
                0,
                APPLICATIONS,
                queues,
                POLL,
                1,
                List.of(SMALL),
                Lifetime.FOREVER);
        try (ManagerProcess manager = new ManagerProcess(Contender.HEDDLE, queues, List.of("-Xms2g", "-Xmx2g"));
                Swarm swarm = manager.swarm()) {
            load.addNodesTo(swarm);
            load.addApplicationsTo(swarm);
            FakeMaster eager = swarm.submit(new Application("eager", "sim", queues.get(0), Duration.ofMillis(50)));
            swarm.runUntilJoined(left -> {});
            System.out.println("start to active   active to first grant   containers lost");
            for (int round = Integer.parseInt(args[0]); round > 0; round--) {
                swarm.run(POLL.multipliedBy(3));
                measure(manager, swarm, eager);
            }
            swarm.violations()
                    .forEach(broken ->
                            System.out.printf("A rule was broken %d times: %s%n", broken.count(), broken.first()));
        }
    }

    private static void measure(ManagerProcess manager, Swarm swarm, FakeMaster eager) throws IOException {
        manager.crashAndRestart();
        swarm.restartMeasurement();
        long started = System.nanoTime();
        int held = eager.containers();
        eager.want(Demand.of(1, SMALL, Lifetime.FOREVER));
        while (!manager.isReady()) {
            swarm.run(Duration.ofMillis(20));
        }
        long active = System.nanoTime();
        if (!swarm.runUntil(() -> eager.containers() > held, PATIENCE)) {
            throw new IllegalStateException("Nothing was granted in " + PATIENCE);
        }
        long granted = System.nanoTime();
        swarm.run(POLL.multipliedBy(3));
        System.out.printf(
                "%13.1f s %21.1f s %17d%n",
                (active - started) / 1e9,
                (granted - active) / 1e9,
                swarm.measurement().lost());
    }
}
