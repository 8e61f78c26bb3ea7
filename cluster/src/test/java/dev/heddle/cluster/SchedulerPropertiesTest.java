package dev.heddle.cluster;

import static dev.heddle.cluster.scenario.Given.containers;
import static dev.heddle.cluster.scenario.Given.gib;
import static dev.heddle.cluster.scenario.Given.queue;
import static dev.heddle.cluster.scenario.Given.size;
import static dev.heddle.cluster.scenario.Job.job;
import static dev.heddle.cluster.scenario.Scenario.scenario;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.cluster.scenario.App;
import dev.heddle.cluster.scenario.Given;
import dev.heddle.cluster.scenario.Job;
import dev.heddle.cluster.scenario.Scenario;
import dev.heddle.scheduler.queue.Ordering;
import dev.heddle.scheduler.queue.Tuning;
import dev.heddle.scheduler.resource.Resources;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.IntSupplier;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** What holds for any tree of queues and any load. The seed is in each test's name. */
class SchedulerPropertiesTest {
    private static final Resources NODE = size(16, 8);

    private SplittableRandom random;
    private final List<String> leaves = new ArrayList<>();

    static LongStream seeds() {
        return LongStream.rangeClosed(1, Long.getLong("seeds", 40));
    }

    private Scenario randomCluster(long seed, boolean preempts, boolean limitsUsers) {
        random = new SplittableRandom(seed);
        Given.Draft[] queues = children("root", 1, preempts, limitsUsers);
        return scenario()
                .queues(queues)
                .preemption(preempts ? Tuning.Preempting.Mode.ON : Tuning.Preempting.Mode.OFF, ofSeconds(2))
                .nodes(random.nextInt(4, 9), NODE);
    }

    /** No maximum is below a quarter of the cluster, so any container that fits a node fits its queue. */
    private Given.Draft[] children(String parent, int depth, boolean preempts, boolean limitsUsers) {
        Given.Draft[] children = new Given.Draft[random.nextInt(1, 4)];
        for (int i = 0; i < children.length; i++) {
            String name = parent.substring(parent.lastIndexOf('.') + 1) + i;
            boolean isLeaf = depth == 2 || random.nextBoolean();
            Given.Draft queue =
                    isLeaf ? queue(name) : queue(name, children(parent + "." + name, depth + 1, preempts, limitsUsers));
            queue = queue.weight(random.nextInt(1, 4))
                    .guaranteed(random.nextBoolean() ? 0 : random.nextInt(10, 90 / children.length + 1))
                    .atMost(random.nextBoolean() ? 100 : random.nextInt(50, 100))
                    .ordering(random.nextBoolean() ? Ordering.DRF : Ordering.FAIR);
            queue = preempts ? queue.preempts() : queue;
            children[i] = limitsUsers && isLeaf && random.nextBoolean() ? queue.userLimit(0.25, -1) : queue;
            if (isLeaf) {
                leaves.add(parent + "." + name);
            }
        }
        return children;
    }

    private Resources anySize() {
        return size(random.nextInt(1, 9), random.nextInt(1, 5));
    }

    private Job anyJob(int count, Resources size) {
        return job(leaves.get(random.nextInt(leaves.size())), containers(count, size))
                .by("user" + random.nextInt(3));
    }

    private void endSome(Scenario cluster, Collection<App> apps, double chance) {
        for (App app : apps) {
            app.running().stream()
                    .filter(container -> app.hasMaster() && random.nextDouble() < chance)
                    .forEach(container -> cluster.exit(container, 0));
        }
    }

    /** Nodes' capacities are checked by the scenario itself, at every tick. */
    @ParameterizedTest(name = "seed {0}")
    @MethodSource("seeds")
    void noNodeOrMaximumIsExceeded(long seed) {
        Scenario cluster = randomCluster(seed, true, true);
        List<App> apps = new ArrayList<>();
        for (int second = 0; second < 60; second++) {
            if (random.nextInt(5) == 0) {
                apps.add(cluster.submit(anyJob(random.nextInt(1, 40), anySize())));
            }
            endSome(cluster, apps, 0.1);
            cluster.advance(ofSeconds(1));
            cluster.shell()
                    .queues
                    .flattened()
                    .forEach(queue -> assertThat(
                                    queue.granted().fitsIn(queue.usage().get(0).maximum()))
                            .as("%s holds %s", queue.path(), queue.granted())
                            .isTrue());
        }
    }

    @ParameterizedTest(name = "seed {0}")
    @MethodSource("seeds")
    void nothingThatFitsIsLeftWaiting(long seed) {
        Scenario cluster = randomCluster(seed, false, false);
        Map<App, Resources> apps = new LinkedHashMap<>();
        for (int second = 0; second < 60; second++) {
            if (random.nextInt(5) == 0) {
                Resources size = anySize();
                apps.put(cluster.submit(anyJob(random.nextInt(1, 40), size)), size);
            }
            endSome(cluster, apps.keySet(), 0.1);
            cluster.advance(ofSeconds(1));
            apps.forEach((app, size) -> assertThat(
                            !app.status().waiting().isNone() && fits(cluster, app, size, apps.values()))
                    .as("%s waits though %s fits", app.id(), size)
                    .isFalse());
        }
    }

    /** Beside what is reserved on nodes, and what a queue with a maximum may be holding for one other ask. */
    private static boolean fits(Scenario cluster, App app, Resources size, Collection<Resources> asked) {
        Resources held = asked.stream().reduce(Resources.NONE, Resources::max);
        return cluster.shell().nodes.values().stream()
                        .anyMatch(node ->
                                size.fitsIn(node.capacity().less(node.granted()).less(node.reserved())))
                && cluster.shell()
                        .queues
                        .flattened()
                        .filter(queue -> (app.status().stored().queue() + ".").startsWith(queue.path() + "."))
                        .filter(queue -> !queue.usage()
                                .get(0)
                                .maximum()
                                .equals(queue.usage().get(0).total()))
                        .allMatch(queue -> queue.granted()
                                .plus(size)
                                .plus(held)
                                .fitsIn(queue.usage().get(0).maximum()));
    }

    @ParameterizedTest(name = "seed {0}")
    @MethodSource("seeds")
    void noFeasibleAskStarves(long seed) {
        Scenario cluster = randomCluster(seed, false, true);
        List<App> streams = Stream.generate(() -> cluster.submit(anyJob(1_000_000, size(random.nextInt(1, 3), 1))))
                .limit(3)
                .toList();
        App large = cluster.submit(anyJob(1, size(random.nextInt(8, 17), random.nextInt(4, 9))));
        for (int second = 0; second < 900 && large.running().isEmpty(); second++) {
            endSome(cluster, streams, 0.1);
            cluster.advance(ofSeconds(1));
        }
        assertThat(large.running()).as(large::why).hasSize(1);
    }

    @ParameterizedTest(name = "seed {0}")
    @MethodSource("seeds")
    void noGangIsPartlyStartedAndNoneDeadlocks(long seed) {
        Scenario cluster = randomCluster(seed, false, false);
        List<App> others = List.of(cluster.submit(anyJob(60, anySize())));
        Map<App, Integer> gangs = new LinkedHashMap<>();
        for (int i = 0; i < 5; i++) {
            int members = random.nextInt(2, 7);
            Job job = anyJob(members, size(random.nextInt(1, 3), 1))
                    .tags((random.nextBoolean() ? "heddle.gang=" : "heddle.hoard=") + members);
            gangs.put(cluster.submit(random.nextBoolean() ? job.master(gib(1)) : job), members);
        }
        for (int second = 0; second < 590 && !gangs.isEmpty(); second++) {
            endSome(cluster, others, 0.1);
            cluster.advance(ofSeconds(1));
            gangs.forEach((gang, members) -> assertThat(gang.running().size()).isIn(0, members));
            for (App gang : List.copyOf(gangs.keySet())) {
                if (!gang.running().isEmpty() && random.nextInt(5) == 0) {
                    gang.finish();
                    gangs.remove(gang);
                }
            }
        }
        assertThat(gangs.keySet())
                .extracting(gang -> gang.why() + gang.status().stored().diagnostics())
                .isEmpty();
    }

    @ParameterizedTest(name = "seed {0}")
    @MethodSource("seeds")
    void preemptionEnds(long seed) {
        Scenario cluster = randomCluster(seed, true, true);
        List<App> apps = Stream.generate(() -> cluster.submit(anyJob(1_000, anySize())))
                .limit(random.nextInt(2, 7))
                .toList();
        IntSupplier preempted =
                () -> apps.stream().mapToInt(app -> app.preempted().size()).sum();
        cluster.advance(ofMinutes(4));
        int settled = preempted.getAsInt();
        cluster.advance(ofMinutes(2));
        assertThat(preempted.getAsInt()).isEqualTo(settled);
    }
}
