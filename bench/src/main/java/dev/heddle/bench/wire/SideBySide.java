package dev.heddle.bench.wire;

import dev.heddle.sim.swarm.Load;
import dev.heddle.sim.swarm.Measurement;
import dev.heddle.sim.swarm.Swarm;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.DoubleSummaryStatistics;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;

/** Runs standard loads against each contender in turn, and prints Heddle's figures over the better of stock's. */
public final class SideBySide {
    /** Stock needs this long: after 15 s it runs at less than half of its speed. */
    private static final Duration WARM_UP = Duration.ofSeconds(Long.getLong("warm-up", 60));

    private static final Duration MEASURED = Duration.ofSeconds(Long.getLong("time", 15));

    /** Any other mode is Kerberos, with that {@code hadoop.rpc.protection}. */
    private static final String SIMPLE = "simple";

    private record Run(Measurement seen, double cpuSeconds, long liveHeapMib) {}

    private record Figure(String name, boolean moreIsBetter, ToDoubleFunction<Run> value) {}

    private static final List<Figure> FIGURES = List.of(
            new Figure("containers a second", true, run -> run.seen().containersPerSecond()),
            new Figure("containers a CPU-second", true, run -> run.seen().containers() / run.cpuSeconds()),
            new Figure(
                    "CPU microseconds a heartbeat",
                    false,
                    run -> 1e6 * run.cpuSeconds() / run.seen().heartbeats()),
            new Figure("live heap, MiB", false, Run::liveHeapMib),
            new Figure(
                    "ask to grant, median ms",
                    false,
                    run -> run.seen().askToGrantMillis().median()),
            new Figure(
                    "ask to grant, p99 ms",
                    false,
                    run -> run.seen().askToGrantMillis().p99()),
            new Figure("the swarm's cores", false, run -> run.seen().swarmCores()));

    private SideBySide() {}

    /** Takes the number of rounds, and then the names of loads. */
    public static void main(String[] args) throws Exception {
        List<Contender> contenders = Stream.of(
                        System.getProperty("managers", "fair,capacity,heddle").split(",", -1))
                .map(name -> Contender.valueOf(name.toUpperCase(Locale.ROOT)))
                .toList();
        List<String> modes = List.of(System.getProperty("security", SIMPLE).split(",", -1));
        try (Realm realm = modes.equals(List.of(SIMPLE)) ? null : new Realm()) {
            for (String name : List.of(args).subList(1, args.length)) {
                Load load = Load.Standard.valueOf(name.toUpperCase(Locale.ROOT).replace('-', '_'))
                        .load();
                Map<String, Map<Contender, List<Run>>> runs = new LinkedHashMap<>();
                for (int round = Integer.parseInt(args[0]); round > 0; round--) {
                    for (String mode : modes) {
                        for (Contender contender : contenders) {
                            try (ManagerProcess manager = realm == null || mode.equals(SIMPLE)
                                    ? new ManagerProcess(contender, load.queues())
                                    : new ManagerProcess(contender, load.queues(), realm, mode)) {
                                runs.computeIfAbsent(mode, first -> new EnumMap<>(Contender.class))
                                        .computeIfAbsent(contender, first -> new ArrayList<>())
                                        .add(measure(manager, load));
                            }
                        }
                    }
                }
                runs.forEach((mode, figures) -> print(mode.equals(SIMPLE) ? name : name + ", " + mode, figures));
            }
        }
    }

    private static Run measure(ManagerProcess manager, Load load) throws IOException, InterruptedException {
        try (Swarm swarm = manager.swarm()) {
            load.addNodesTo(swarm);
            swarm.runUntilJoined(left -> {});
            load.addApplicationsTo(swarm);
            swarm.runUntilJoined(left -> {});
            swarm.run(WARM_UP);
            swarm.restartMeasurement();
            double cpuBefore = manager.cpuSeconds();
            swarm.run(MEASURED);
            Measurement seen = swarm.measurement();
            double cpuSeconds = manager.cpuSeconds() - cpuBefore;
            manager.printViolations(swarm);
            return new Run(seen, cpuSeconds, manager.liveHeapBytes() >> 20);
        }
    }

    private static void print(String load, Map<Contender, List<Run>> runs) {
        System.out.printf("%n%-32s", load);
        runs.keySet().forEach(contender -> System.out.printf("%12s", contender));
        System.out.println("   ratio in each round");
        for (Figure figure : FIGURES) {
            if (runs.values().stream()
                    .flatMap(List::stream)
                    .allMatch(run -> figure.value().applyAsDouble(run) == 0)) {
                continue;
            }
            System.out.printf("%-32s", figure.name());
            runs.values()
                    .forEach(rounds -> System.out.printf(
                            "%,12.1f",
                            rounds.stream()
                                    .mapToDouble(figure.value())
                                    .average()
                                    .orElseThrow()));
            List<Run> own = runs.getOrDefault(Contender.HEDDLE, List.of());
            for (int round = 0; runs.size() > 1 && round < own.size(); round++) {
                System.out.printf(
                        "%8.3f", figure.value().applyAsDouble(own.get(round)) / bestOfStock(runs, round, figure));
            }
            System.out.println();
        }
    }

    private static double bestOfStock(Map<Contender, List<Run>> runs, int round, Figure figure) {
        DoubleSummaryStatistics stock = runs.entrySet().stream()
                .filter(entry -> entry.getKey() != Contender.HEDDLE)
                .mapToDouble(
                        entry -> figure.value().applyAsDouble(entry.getValue().get(round)))
                .summaryStatistics();
        return figure.moreIsBetter() ? stock.getMax() : stock.getMin();
    }
}
