package dev.heddle.sim.swarm;

import dev.heddle.scheduler.resource.Resources;
import dev.heddle.sim.trace.Job;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;

/**
 * A steady load: nodes, and applications that never run out of work.
 *
 * @param connections how many the nodes share
 * @param labels among how many exclusive labels the nodes and the applications are divided; zero for none
 * @param queues applications are dealt out to these in turn
 * @param atOnce how many containers each application wants running or waiting
 * @param sizes each application takes one of these, in turn
 */
public record Load(
        int nodes,
        Resources nodeSize,
        int connections,
        int labels,
        int applications,
        List<String> queues,
        Duration poll,
        int atOnce,
        List<Resources> sizes,
        Lifetime lifetime) {
    public static final int MAX_NODES = 200_000;
    public static final int MAX_APPLICATIONS = 100_000;

    /** So many connections that no two nodes share one. */
    private static final int ONE_EACH = MAX_NODES;

    private static final Resources NODE = Resources.ofMibAndCores(64 << 10, 32);
    /** About 24 of them fill a node. */
    private static final List<Resources> MIXED = List.of(
            Resources.ofMibAndCores(1024, 1),
            Resources.ofMibAndCores(2048, 1),
            Resources.ofMibAndCores(4096, 1),
            Resources.ofMibAndCores(4096, 2));

    /** The loads by which managers are compared. */
    public enum Standard {
        SMALL(new Load(100, NODE, ONE_EACH, 0, 10, List.of("default"), millis(1000), 300, MIXED, between(1000, 3000))),
        CHURN(new Load(2000, NODE, 8, 0, 200, numberedQueues(50), millis(100), 400, MIXED, between(250, 250))),
        REALISTIC_CHURN(
                new Load(2000, NODE, ONE_EACH, 0, 200, numberedQueues(50), millis(100), 400, MIXED, between(125, 375))),
        BACKLOG(new Load(2000, NODE, 8, 0, 2000, numberedQueues(400), millis(1000), 124, MIXED, between(250, 250))),
        BUSY_NODES(new Load(10_000, NODE, 8, 0, 200, numberedQueues(50), millis(1000), 190, MIXED, Lifetime.FOREVER)),
        LATENCY(new Load(500, NODE, 8, 0, 40, numberedQueues(40), millis(1000), 1, MIXED, between(250, 250))),
        GIANT(new Load(
                40_000,
                NODE,
                15_000,
                100,
                2000,
                numberedQueues(400),
                millis(1000),
                130,
                MIXED,
                between(20_000, 40_000)));

        @SuppressWarnings("ImmutableEnumChecker") // Its lists are copies.
        private final Load load;

        Standard(Load load) {
            this.load = load;
        }

        public Load load() {
            return load;
        }

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT).replace('_', '-');
        }
    }

    public Load {
        queues = List.copyOf(queues);
        sizes = List.copyOf(sizes);
    }

    /** {@code q0}, {@code q1} and so on. */
    public static List<String> numberedQueues(int count) {
        return IntStream.range(0, count).mapToObj(i -> "q" + i).toList();
    }

    public void addNodesTo(Swarm swarm) {
        swarm.addNodes(
                nodes,
                nodeSize,
                connections,
                IntStream.range(0, labels).mapToObj(Load::label).toList());
    }

    public void addApplicationsTo(Swarm swarm) {
        for (int i = 0; i < applications; i++) {
            // Shifted by one in each round of the queues, so that every queue gets a mix.
            int turn = i + i / queues.size();
            swarm.submit(new Application("swarm-" + i, Job.ANONYMOUS, queues.get(i % queues.size()), poll))
                    .want(new Demand(
                            sizes.get(turn % sizes.size()),
                            atOnce,
                            Demand.ENDLESS,
                            lifetime,
                            labels == 0 ? "" : label(turn % labels)));
        }
    }

    private static String label(int number) {
        return "swarm" + number;
    }

    private static Duration millis(long millis) {
        return Duration.ofMillis(millis);
    }

    private static Lifetime between(long shortestMillis, long longestMillis) {
        return new Lifetime(millis(shortestMillis), millis(longestMillis));
    }
}
