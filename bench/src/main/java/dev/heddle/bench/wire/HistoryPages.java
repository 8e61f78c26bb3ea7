package dev.heddle.bench.wire;

import dev.heddle.cluster.id.ApplicationKey;
import dev.heddle.cluster.model.ApplicationState;
import dev.heddle.cluster.model.AttemptState;
import dev.heddle.cluster.model.Durable.ApplicationRecord;
import dev.heddle.cluster.model.Durable.AttemptRecord;
import dev.heddle.cluster.model.Origin;
import dev.heddle.cluster.model.ResourceSeconds;
import dev.heddle.cluster.model.Submission;
import dev.heddle.cluster.model.Verdict;
import dev.heddle.cluster.view.ApplicationStatus;
import dev.heddle.scheduler.queue.Access;
import dev.heddle.scheduler.resource.ResourceTypes;
import dev.heddle.store.HistoryFormat;
import dev.heddle.store.history.Database;
import dev.heddle.store.history.Entry;
import dev.heddle.store.history.History;
import dev.heddle.store.history.Position;
import dev.heddle.store.history.Search;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;

/** Fills history with an invented week, and times the console's list of applications under many filters, on a real manager. */
public final class HistoryPages {
    private static final int APPLICATIONS = Integer.getInteger("applications", 2_400_000);
    private static final int AT_ONCE = 5_000;
    private static final long WEEK = Duration.ofDays(7).toMillis();
    private static final long DAY = Duration.ofDays(1).toMillis();
    private static final long HOUR = Duration.ofHours(1).toMillis();
    private static final List<String> TYPES = List.of("SPARK", "MAPREDUCE", "TEZ", "Apache Flink");

    private final Random random = new Random(1);
    private long now = System.currentTimeMillis();

    private HistoryPages() {}

    /** The argument is the JDBC URL of a database that is empty, or that an earlier run has filled. Without it, a temporary SQLite file is used. */
    public static void main(String[] args) throws IOException, InterruptedException {
        Path folder = Files.createTempDirectory("heddle-history");
        try {
            HistoryPages bench = new HistoryPages();
            Database database =
                    args.length == 0 ? Database.inFile(folder.resolve("history.db")) : new Database(args[0]);
            bench.fill(database);
            if (args.length == 0) {
                System.out.printf("%,d MB on disk%n", FileUtils.sizeOfDirectory(folder.toFile()) >> 20);
            }
            bench.measure(database);
        } finally {
            FileUtils.deleteDirectory(folder.toFile());
        }
    }

    private void fill(Database database) {
        HistoryFormat format = new HistoryFormat(ResourceTypes.STANDARD);
        History history = new History(database, format);
        history.prepare();
        Optional<Entry.Application> earlier =
                history.page(Search.ALL, Position.TOP, 1).stream().findAny();
        if (earlier.isPresent()) {
            now = earlier.get().status().id().clusterTimestamp() + WEEK;
            return;
        }
        for (int first = 0; first < APPLICATIONS; first += AT_ONCE) {
            history.write(IntStream.range(first, Math.min(APPLICATIONS, first + AT_ONCE))
                    .mapToObj(number -> format.encode(new Entry.Application(application(number), "")))
                    .toList());
        }
        System.out.printf(
                "%s: %,d applications written, %,d a second%n",
                database, APPLICATIONS, APPLICATIONS * 1000L / (System.currentTimeMillis() - now));
    }

    /** 2,000 users, 400 queues and 20,000 recurring jobs, each with few that are common and many that are rare. One in 25 fails. */
    private ApplicationStatus application(int number) {
        long submitted = now - WEEK + number * WEEK / APPLICATIONS;
        long ended = Math.min(now, submitted + (long) (90_000 * Math.exp(1.5 * random.nextGaussian())));
        int queue = skewed(400);
        String user = "user" + skewed(2_000);
        ApplicationKey id = new ApplicationKey(now - WEEK, number + 1);
        Submission submission = new Submission(
                id,
                user,
                "pipeline-%d-stage for %s".formatted(skewed(20_000), Instant.ofEpochMilli(submitted)),
                TYPES.get(skewed(TYPES.size())),
                "",
                null,
                List.of("team" + skewed(100)),
                List.of(),
                null,
                1,
                null,
                false,
                null,
                Access.NOBODY,
                new Origin(List.of(new Origin.Cause(Origin.Kind.USER, user))));
        boolean failed = random.nextInt(25) == 0;
        return ApplicationStatus.ended(
                new ApplicationRecord(
                        submission,
                        "root.group%d.queue%d".formatted(queue / 20, queue),
                        0,
                        submitted,
                        0,
                        ApplicationState.FINISHED,
                        failed ? Verdict.FAILED : Verdict.SUCCEEDED,
                        failed ? "A task failed four times. ".repeat(20) : "",
                        ended,
                        ResourceSeconds.NONE),
                List.of(new AttemptRecord(
                        id.attempt(1),
                        submitted,
                        null,
                        AttemptState.FINISHED,
                        "http://history.example/" + id,
                        "",
                        0,
                        false,
                        ended)));
    }

    /** From zero to below the count, the Nth about 1/N as often as the first. */
    private int skewed(int count) {
        return (int) Math.pow(count + 1.0, random.nextDouble()) - 1;
    }

    private void measure(Database database) throws IOException, InterruptedException {
        Map<String, String> settings = new HashMap<>(Map.of(
                "heddle.history.url",
                database.url(),
                "heddle.history.retain-seconds",
                String.valueOf(2 * WEEK / 1000)));
        Stream.of("address", "scheduler.address", "resource-tracker.address", "admin.address")
                .forEach(port -> settings.put("yarn.resourcemanager." + port, "127.0.0.1:0"));
        try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            settings.put("yarn.resourcemanager.webapp.address", "127.0.0.1:" + free.getLocalPort());
        }
        try (ManagerProcess manager = new ManagerProcess(Contender.HEDDLE, settings)) {
            manager.awaitReady();
            String list = "http://" + settings.get("yarn.resourcemanager.webapp.address") + "/applications?";
            IntStream.range(0, 10).forEach(round -> PageTimer.time(list + "limit=99", ""));
            filters()
                    .forEach((name, query) ->
                            System.out.printf("%-42s %s%n", name, PageTimer.time(list + query, "<td class=\"name\">")));
        }
    }

    private Map<String, String> filters() {
        Map<String, String> filters = new LinkedHashMap<>();
        filters.put("none", "");
        filters.put("a page six days back", "after=%d-application_1_1".formatted(now - 6 * DAY));
        filters.put("a common user", "user=user0");
        filters.put("a rare user", "user=user1900");
        filters.put("a parent queue", "queue=group7");
        filters.put("failed", "verdict=FAILED");
        filters.put("a rare user's failures", "user=user1900&verdict=FAILED");
        filters.put("a common user, queue, type and tag", "user=user0&queue=group0&type=SPARK&tag=team0");
        filters.put("a common queue and a rare user", "queue=group0&user=user1900");
        filters.put(
                "a user, a queue and a tag that never meet",
                "user=user20&queue=group19.queue399&tag=team99&verdict=FAILED");
        filters.put(
                "submitted in an hour five days ago",
                "submittedFrom=%d&submittedTo=%d".formatted(now - 5 * DAY, now - 5 * DAY + HOUR));
        filters.put("ended in the last ten seconds", "endedFrom=%d&state=FINISHED".formatted(now - 10_000));
        filters.put("a common word in the name", "text=pipeline-1-");
        filters.put("a rare word in the name", "text=pipeline-19000-");
        filters.put("a word that is in no name", "text=nowhere");
        filters.put("a common user and that word", "user=user0&text=nowhere");
        return filters;
    }
}
