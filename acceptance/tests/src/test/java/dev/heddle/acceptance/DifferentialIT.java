package dev.heddle.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.acceptance.Contest.Contestant;
import dev.heddle.acceptance.TestCluster.Maker;
import dev.heddle.scheduler.resource.Resources;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Stock's manager and Heddle's get the same queue files and the same asks over the wire. Once nothing more is granted,
 * each queue and each application holds the same under both, to within {@link Contest#tolerance()}. {@code -Dcontests.first} and
 * {@code -Dcontests} choose other seeds.
 */
@Tag("slow")
class DifferentialIT {
    private static final long FIRST_SEED = Long.getLong("contests.first", 0);
    private static final int CONTESTS = Integer.getInteger("contests", 8);
    private static final Duration GLANCE = Duration.ofMillis(300);

    /** A manager on a busy machine may only seem to have settled, so a disagreement must outlast this many glances. */
    private static final int GLANCES_OF_DOUBT = Integer.getInteger("contests.doubt", 10);

    enum Stock {
        FAIR("fair.FairScheduler", "fair-scheduler.xml", ""),
        CAPACITY_BY_MEMORY("capacity.CapacityScheduler", "capacity-scheduler.xml", "DefaultResourceCalculator"),
        CAPACITY_BY_DOMINANT_RESOURCE(
                "capacity.CapacityScheduler", "capacity-scheduler.xml", "DominantResourceCalculator");

        private final String scheduler;
        private final String fileName;
        private final String calculator;

        Stock(String scheduler, String fileName, String calculator) {
            this.scheduler = scheduler;
            this.fileName = fileName;
            this.calculator = calculator;
        }

        String queueFile(long seed) {
            RandomQueueFiles files = new RandomQueueFiles(Contest.random(seed));
            return this == FAIR
                    ? files.fair()
                    : files.capacity(
                            calculator,
                            seed == FIRST_SEED
                                    ? List.of()
                                    : Contest.random(seed - 1).allQueues().toList());
        }

        Arena open(Path folder, Maker maker) throws Exception {
            Map<String, String> keys = new HashMap<>(Map.of(
                    "yarn.resourcemanager.scheduler.class",
                    "org.apache.hadoop.yarn.server.resourcemanager.scheduler." + scheduler,
                    "yarn.scheduler.minimum-allocation-mb",
                    "1024",
                    "yarn.scheduler.maximum-allocation-mb",
                    String.valueOf(Contest.CLUSTER.memoryMib()),
                    "yarn.scheduler.maximum-allocation-vcores",
                    String.valueOf(Contest.CLUSTER.milliCores() / Resources.WHOLE),
                    "heddle.scheduler.packing.enabled",
                    "false"));
            // Stock grants only on a heartbeat. The arenas take turns on one thread, so at this pace Heddle would find
            // its node silent.
            if (maker == Maker.STOCK) {
                keys.put("yarn.resourcemanager.nodemanagers.heartbeat-interval-ms", "50");
            }
            if (this == FAIR) {
                keys.put("yarn.scheduler.fair.assignmultiple", "true");
                keys.put("yarn.scheduler.fair.dynamic.max.assign", "false");
                keys.put("yarn.scheduler.fair.update-interval-ms", "50");
            }
            return new Arena(
                    Files.createDirectory(folder.resolve(maker.name())), maker, keys, fileName, queueFile(FIRST_SEED));
        }
    }

    @ParameterizedTest
    @EnumSource
    void settledSharesAgree(Stock kind, @TempDir(cleanup = CleanupMode.ON_SUCCESS) Path folder) throws Exception {
        List<String> failures = new ArrayList<>();
        try (Arena stock = kind.open(folder, Maker.STOCK);
                Arena heddle = kind.open(folder, Maker.HEDDLE)) {
            for (long seed = FIRST_SEED; seed < FIRST_SEED + CONTESTS; seed++) {
                Contest contest = Contest.random(seed);
                String queues = kind.queueFile(seed);
                stock.begin(contest, queues);
                heddle.begin(contest, queues);
                List<String> disagreements = settle(contest, stock, heddle);
                if (!disagreements.isEmpty()) {
                    failures.add("\n" + contest + queues + String.join("\n", disagreements));
                }
                stock.end();
                heddle.end();
            }
        }
        assertThat(String.join("\n", failures)).isEmpty();
    }

    private static List<String> settle(Contest contest, Arena stock, Arena heddle) {
        List<Map<Contestant, Integer>> before = List.of();
        for (int unchanged = 0; ; ) {
            List<Map<Contestant, Integer>> now = List.of(stock.holdingsAfter(GLANCE), heddle.holdingsAfter(GLANCE));
            unchanged = now.equals(before) ? unchanged + 1 : 0;
            before = now;
            List<String> disagreements = compare(contest, now.get(0), now.get(1));
            if (unchanged >= (disagreements.isEmpty() ? 1 : GLANCES_OF_DOUBT)) {
                return disagreements;
            }
        }
    }

    private static List<String> compare(
            Contest contest, Map<Contestant, Integer> stock, Map<Contestant, Integer> heddle) {
        Map<String, Predicate<Contestant>> holders = new LinkedHashMap<>();
        contest.allQueues().forEach(queue -> holders.put(queue.path(), contestant -> contestant.isIn(queue)));
        contest.contestants().forEach(contestant -> holders.put(contestant.name(), contestant::equals));
        List<String> disagreements = new ArrayList<>();
        holders.forEach((name, members) -> {
            Resources expected = sum(stock, members);
            Resources actual = sum(heddle, members);
            if (!expected.max(actual).less(expected.min(actual)).fitsIn(contest.tolerance())) {
                disagreements.add("%s holds %s under stock, and %s under Heddle".formatted(name, expected, actual));
            }
        });
        if (!disagreements.isEmpty()) {
            disagreements.add("containers under stock:  " + stock.values());
            disagreements.add("containers under Heddle: " + heddle.values());
        }
        return disagreements;
    }

    private static Resources sum(Map<Contestant, Integer> holdings, Predicate<Contestant> members) {
        return holdings.keySet().stream()
                .filter(members)
                .map(contestant -> contestant.size().times(holdings.get(contestant)))
                .reduce(Resources.NONE, Resources::plus);
    }
}
