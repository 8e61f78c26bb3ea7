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
import java.util.stream.IntStream;

/** Looks for leaks: containers churn, applications come and go, and every few minutes the manager is weighed. */
public final class Soak {
    private static final int NODES = 500;
    private static final int APPLICATIONS = 100;
    private static final int SAMPLES = 12;
    private static final Resources SIZE = Resources.ofMibAndCores(2048, 1);
    private static final Demand JOB =
            new Demand(SIZE, 100, 500, new Lifetime(Duration.ofMillis(125), Duration.ofMillis(375)), "");

    private Soak() {}

    /** Takes the number of minutes. */
    public static void main(String[] args) throws IOException, InterruptedException {
        Duration interval = Duration.ofMinutes(Long.parseLong(args[0])).dividedBy(SAMPLES);
        List<String> queues = Load.numberedQueues(50);
        try (ManagerProcess manager = new ManagerProcess(Contender.HEDDLE, queues, List.of("-Xms1g", "-Xmx1g"));
                Swarm swarm = manager.swarm()) {
            swarm.addNodes(NODES, SIZE.times(32), NODES, List.of());
            swarm.runUntilJoined(left -> {});
            IntStream.range(0, APPLICATIONS).forEach(i -> repeat(swarm, queues.get(i % queues.size())));
            System.out.println("minutes    containers  live heap, KiB  threads  open files");
            for (int sample = 1; sample <= SAMPLES; sample++) {
                swarm.run(interval);
                System.out.printf(
                        "%7.1f %,13d %,15d %8d %11d%n",
                        interval.toSeconds() * sample / 60.0,
                        swarm.containers(),
                        manager.liveHeapBytes() >> 10,
                        manager.count("task"),
                        manager.count("fd"));
            }
            manager.printViolations(swarm);
        }
    }

    private static void repeat(Swarm swarm, String queue) {
        FakeMaster master = swarm.submit(new Application("soak", "sim", queue, Duration.ofSeconds(1)));
        master.want(
                JOB,
                () -> swarm.after(Duration.ZERO, () -> {
                    master.finish();
                    repeat(swarm, queue);
                }));
    }
}
