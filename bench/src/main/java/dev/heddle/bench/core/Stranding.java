package dev.heddle.bench.core;

import dev.heddle.cluster.id.AttemptKey;
import dev.heddle.cluster.model.ContainerInfo;
import dev.heddle.scheduler.ask.AskKey;
import dev.heddle.scheduler.ask.AskRow;
import dev.heddle.scheduler.queue.QueuePlan;
import dev.heddle.scheduler.queue.QueueSpec;
import dev.heddle.scheduler.queue.Tuning;
import dev.heddle.scheduler.resource.Resources;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/**
 * How much of a busy cluster stays idle because one resource of a node runs out before another, and what packing costs in
 * fairness. Forty applications in one DRF queue always want more containers, which last 30 to 300 s.
 */
public final class Stranding {
    private static final int NODES = 2000;
    private static final int APPLICATIONS = 40;
    private static final int BACKLOG = 5000;
    private static final int STEP_MILLIS = 100;
    private static final long WARM_UP_MILLIS = Duration.ofMinutes(10).toMillis();
    private static final long END_MILLIS = WARM_UP_MILLIS + Duration.ofHours(1).toMillis();

    private final Rig rig;
    private final List<Resources> shapes;
    private final List<AttemptKey> attempts = new ArrayList<>();
    private final SplittableRandom random = new SplittableRandom(1);
    private final PriorityQueue<Running> running = new PriorityQueue<>(Comparator.comparingLong(Running::endsAt));
    private final long[] held = new long[APPLICATIONS];
    private final double[] meanHeld = new double[APPLICATIONS];

    private record Running(ContainerInfo container, long endsAt) {}

    private Stranding(List<Resources> shapes, Tuning.Packing packing) {
        this.shapes = shapes;
        Tuning tuning = Tuning.defaults(Rig.SIZING).with(Tuning.Locality.NO_WAIT, packing, Tuning.Preempting.OFF);
        rig = new Rig(NODES, QueuePlan.of(QueueSpec.named("root", QueueSpec.named("default")), tuning));
        shapes.forEach(shape -> attempts.add(rig.start("user", "default")));
    }

    public static void main(String[] args) throws IOException {
        List<Resources> shapes = args.length == 0 ? fourShapes() : drawnFrom(Path.of(args[0]));
        System.out.println("packing  idle memory  idle cores  lowest ratio to the DRF share");
        System.out.println("off      " + new Stranding(shapes, Tuning.Packing.OFF).run());
        System.out.println("on       " + new Stranding(shapes, Tuning.Packing.DEFAULT).run());
    }

    private static List<Resources> fourShapes() {
        List<Resources> four = List.of(
                Resources.ofMibAndCores(2048, 4),
                Resources.ofMibAndCores(16_384, 1),
                Resources.ofMibAndCores(8192, 2),
                Resources.ofMibAndCores(2048, 1));
        return IntStream.range(0, APPLICATIONS)
                .mapToObj(i -> four.get(i % four.size()))
                .toList();
    }

    /** The shapes of random rows. Their memory is a fraction of a machine with 64 cores, which is two of these nodes. */
    private static List<Resources> drawnFrom(Path table) throws IOException {
        List<List<String>> rows = Files.readAllLines(table).stream()
                .map(line -> List.of(line.split(",", -1)))
                .toList();
        int cpu = rows.get(0).indexOf("cpu");
        int memory = rows.get(0).indexOf("memory");
        return new SplittableRandom(1)
                .ints(APPLICATIONS, 1, rows.size())
                .mapToObj(rows::get)
                .map(row -> Resources.of(
                        (long) Math.ceil(Double.parseDouble(row.get(memory)) * 2 * Rig.NODE.memoryMib()),
                        Math.round(Double.parseDouble(row.get(cpu)) * Resources.WHOLE)))
                .toList();
    }

    private String run() {
        while (rig.millis() < END_MILLIS) {
            step();
        }
        Resources total = Rig.NODE.times(NODES);
        // Under strict DRF all dominant shares rise together until one resource runs out.
        double drfShare = 1
                / IntStream.of(Resources.MEMORY, Resources.CORES)
                        .mapToDouble(type -> shapes.stream()
                                        .mapToDouble(shape -> shape.get(type) / shape.dominantShareOf(total))
                                        .sum()
                                / total.get(type))
                        .max()
                        .orElseThrow();
        double lowest = IntStream.range(0, APPLICATIONS)
                .mapToDouble(i -> meanHeld[i] * shapes.get(i).dominantShareOf(total))
                .min()
                .orElseThrow();
        return "%10.1f%% %10.1f%% %9.1f%%"
                .formatted(
                        100 * idle(Resources.MEMORY, total),
                        100 * idle(Resources.CORES, total),
                        100 * lowest / drfShare);
    }

    private double idle(int type, Resources total) {
        double used = IntStream.range(0, APPLICATIONS)
                .mapToDouble(i -> meanHeld[i] * shapes.get(i).get(type))
                .sum();
        return Math.max(0, 1 - used / total.get(type));
    }

    /** Each exit is settled on its own, as on a real cluster, which leaves the scheduler the least choice. */
    private void step() {
        rig.advance(STEP_MILLIS);
        while (!running.isEmpty() && running.element().endsAt() <= rig.millis()) {
            ContainerInfo container = running.remove().container();
            held[container.id().application().number()]--;
            rig.exit(container);
            rig.apply(Rig.SETTLE);
        }
        if (rig.millis() % 1000 == 0) {
            for (int i = 0; i < APPLICATIONS; i++) {
                rig.ask(attempts.get(i), List.of(AskRow.anywhere(new AskKey(0, 0), shapes.get(i), BACKLOG)));
            }
            rig.tick();
        }
        for (int i = 0; i < APPLICATIONS; i++) {
            for (ContainerInfo container : rig.collect(attempts.get(i)).granted()) {
                held[i]++;
                running.add(new Running(container, rig.millis() + random.nextLong(30_000, 300_001)));
            }
            meanHeld[i] +=
                    rig.millis() > WARM_UP_MILLIS ? (double) held[i] * STEP_MILLIS / (END_MILLIS - WARM_UP_MILLIS) : 0;
        }
    }
}
