package dev.heddle.store;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;

import dev.heddle.autoscale.size.Days;
import dev.heddle.autoscale.size.Job;
import dev.heddle.autoscale.size.JobKey;
import dev.heddle.autoscale.size.RoleUse;
import dev.heddle.autoscale.size.Run;
import dev.heddle.autoscale.size.Spread;
import dev.heddle.cluster.id.ApplicationKey;
import dev.heddle.cluster.id.AttemptKey;
import dev.heddle.cluster.id.ContainerKey;
import dev.heddle.cluster.id.NodeKey;
import dev.heddle.cluster.model.ApplicationState;
import dev.heddle.cluster.model.AttemptState;
import dev.heddle.cluster.model.ContainerInfo;
import dev.heddle.cluster.model.Durable;
import dev.heddle.cluster.model.Durable.ApplicationRecord;
import dev.heddle.cluster.model.Durable.AttemptRecord;
import dev.heddle.cluster.model.Durable.NodeSettings;
import dev.heddle.cluster.model.NodeAddress;
import dev.heddle.cluster.model.NodeOverride;
import dev.heddle.cluster.model.Origin;
import dev.heddle.cluster.model.ResourceSeconds;
import dev.heddle.cluster.model.Submission;
import dev.heddle.cluster.model.Verdict;
import dev.heddle.scheduler.ask.AskKey;
import dev.heddle.scheduler.ask.AskRow;
import dev.heddle.scheduler.ask.Role;
import dev.heddle.scheduler.queue.Access;
import dev.heddle.scheduler.resource.ResourceTypes;
import dev.heddle.scheduler.resource.Resources;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** A record of every kind, with no field left at its default. The fixtures hold exactly what the methods for their formats return. */
final class Samples {
    static final ResourceTypes TYPES = ResourceTypes.withExtra(List.of(new ResourceTypes.Type(ResourceTypes.GPU, "")));

    private Samples() {}

    static ApplicationKey id(int number) {
        return new ApplicationKey(1_700_000_000_000L, number);
    }

    static Change.Put application(int number, String queue) {
        AskRow master =
                new AskRow(new AskKey(0, -1), "*", Resources.of(2048, 1000, 500), 1, true, "gpu", List.of(), null);
        Submission submission = new Submission(
                id(number),
                "zoë",
                "count 単語",
                "SPARK",
                "etl",
                3,
                List.of("heddle.gang=2", "nightly"),
                List.of(master),
                "gpu",
                4,
                ofMinutes(10),
                true,
                ofHours(2),
                new Access(false, Set.of("bo"), Set.of("ops")),
                Origin.UNKNOWN);
        return new Change.Core(new ApplicationRecord(
                submission,
                queue,
                3,
                1_700_000_001_000L,
                1_700_007_201_000L,
                ApplicationState.FINISHED,
                Verdict.SUCCEEDED,
                "two\nlines",
                1_700_000_099_000L,
                new ResourceSeconds(4096, 2, new ResourceSeconds.Preempted(1, 0, 0, 0, 0, 0))));
    }

    static Change.Put launch(int number, int bytes) {
        byte[] context = new byte[bytes];
        for (int i = 0; i < bytes; i++) {
            context[i] = (byte) (i * 31);
        }
        return new Change.Launch(id(number), ByteBuffer.wrap(context));
    }

    static List<Change.Put> all() {
        return Stream.concat(ofFormatThree().stream(), tokens(1).stream()).toList();
    }

    static List<Change.Put> tokens(int number) {
        return List.of(
                new Change.AccessToken(
                        "t" + number, "zoë", "nightly", "9f86d081", 1_700_000_000_100L, 1_700_000_900_000L),
                new Change.DelegationToken(number, bytes(1, 2), bytes(3, 4, 5), 1_700_086_400_000L),
                new Change.JobTokens(
                        id(number), "zoë", bytes(6), bytes(7, 8), bytes(9), Map.of("dfs.nameservices", "far"), true));
    }

    private static ByteBuffer bytes(int... values) {
        ByteBuffer bytes = ByteBuffer.allocate(values.length);
        Arrays.stream(values).forEach(value -> bytes.put((byte) value));
        return bytes.flip();
    }

    static List<Change.Put> ofFormatThree() {
        ApplicationRecord plain = (ApplicationRecord) ((Change.Core) application(9, "root.etl")).record();
        Origin origin = new Origin(
                List.of(new Origin.Cause(Origin.Kind.USER, "zoë"), new Origin.Cause(Origin.Kind.QUERY, "q1")));
        ApplicationRecord traced = new ApplicationRecord(
                plain.submission().from(origin),
                "root.etl",
                1,
                2,
                3,
                plain.state(),
                plain.verdict(),
                "",
                4,
                new ResourceSeconds(5, 6, new ResourceSeconds.Preempted(7, 8, 9, 10, 11, 12)));
        return Stream.concat(
                        ofFormatTwo().stream()
                                .map(put -> put instanceof Change.Queues old
                                        ? new Change.Queues(
                                                old.kind(),
                                                old.file(),
                                                old.text(),
                                                old.includes(),
                                                old.importedMillis(),
                                                "digest")
                                        : put),
                        Stream.of(new Change.Core(traced)))
                .toList();
    }

    static List<Change.Put> ofFormatTwo() {
        RoleUse use = new RoleUse(
                new Role(false, 20),
                Resources.of(4096, 2000),
                20,
                1,
                900,
                new Spread(500, 800, 950),
                new Spread(700, 1100, 1900),
                new Days(472_222, List.of(Resources.of(950, 1100), Resources.NONE)));
        Job job = new Job(
                new JobKey("zoë", "report #"),
                "SPARK",
                List.of(new Run(id(1), 1_700_000_001_000L, true, List.of(use))));
        return Stream.concat(ofFormatOne().stream(), Stream.of(new Change.History(3, job)))
                .toList();
    }

    static List<Change.Put> ofFormatOne() {
        AttemptKey attempt = id(1).attempt(2);
        ContainerInfo master = new ContainerInfo(
                new ContainerKey(attempt, 7L << 40 | 1),
                new NodeAddress(new NodeKey("worker1", 8041), 8042, "/rack1"),
                new AskKey(0, -1),
                Resources.of(2048, 1000, 500),
                "gpu",
                List.of("tag"),
                List.of(3),
                true,
                1_700_000_002_000L,
                0);
        return List.of(
                application(1, "root.etl"),
                launch(1, 300),
                new Change.Core(new AttemptRecord(
                        attempt,
                        1_700_000_001_500L,
                        master,
                        AttemptState.FAILED,
                        "http://history/",
                        "lost",
                        -100,
                        true,
                        1_700_000_050_000L)),
                new Change.Core(new NodeSettings(
                        Map.of("gpu", true, "ssd", false),
                        Map.of(
                                "worker1:8041",
                                new NodeOverride(
                                        "gpu",
                                        Resources.of(8192, 4000),
                                        Map.of("rm.yarn.io/os", "new"),
                                        Long.MAX_VALUE)))),
                new Change.Core(new Durable.Census(List.of(master.node()))),
                new Change.Queues(
                        "FAIR",
                        "fair-scheduler.xml",
                        "<allocations/>",
                        Map.of("more.xml", "<queue name='a'/>"),
                        1_700_000_000_500L,
                        ""),
                new Change.MasterKeys(
                        List.of(new Change.MasterKeys.Key(-17, ByteBuffer.wrap(new byte[] {1, 2, 3, 4, 5, 6, 7, 8})))),
                new Change.Run(7, 1_700_000_000_000L));
    }
}
