package dev.heddle.store;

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
import dev.heddle.cluster.model.NodeAddress;
import dev.heddle.cluster.model.NodeOverride;
import dev.heddle.cluster.model.Origin;
import dev.heddle.cluster.model.ResourceSeconds;
import dev.heddle.cluster.model.Submission;
import dev.heddle.cluster.model.Verdict;
import dev.heddle.scheduler.ask.AskKey;
import dev.heddle.scheduler.ask.AskRow;
import dev.heddle.scheduler.queue.Access;
import dev.heddle.scheduler.resource.ResourceTypes;
import dev.heddle.scheduler.resource.Resources;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;

/**
 * The stored form of each record, the same in any database. Fields are spelt out here, not reflected from the core's
 * records, so that a change to those cannot change the format unnoticed. Enums and resource types go by name.
 */
final class Format {
    /** Rises with any change to this class's output. Every earlier version must still be read. */
    static final int VERSION = 4;

    /**
     * A record in its place.
     *
     * @param group what is deleted together: an application's id, or a token's own key. Empty for the cluster's own records
     */
    record Row(String group, String name, ByteBuffer body) {}

    private final ResourceTypes types;

    Format(ResourceTypes types) {
        this.types = types;
    }

    Row encode(Change.Put put) {
        Encoder out = new Encoder();
        if (put instanceof Change.Core core) {
            return encode(core.record(), out);
        } else if (put instanceof Change.Launch launch) {
            write(out.text("launch"), launch.application()).bytes(launch.context());
            return row(launch.application().toString(), "launch", out);
        } else if (put instanceof Change.History history) {
            JobFormat.write(out.text("job").number(history.slot()), history.job());
            return row("", "job-" + history.slot(), out);
        } else if (put instanceof Change.Queues queues) {
            out.text("queues")
                    .text(queues.kind())
                    .text(queues.file())
                    .text(queues.text())
                    .map(queues.includes(), out::text)
                    .number(queues.importedMillis())
                    .text(queues.editedFrom());
            return row("", "queues", out);
        } else if (put instanceof Change.MasterKeys keys) {
            return row(
                    "",
                    "keys",
                    out.text("keys")
                            .list(keys.keys(), key -> out.number(key.id()).bytes(key.secret())));
        } else if (put instanceof Change.Run run) {
            return row("", "run", out.text("run").number(run.epoch()).number(run.clusterTimestamp()));
        }
        return TokenFormat.encode(put);
    }

    /** The group of rows that a change deletes, if it is no {@link Change.Put}. */
    static String groupOf(Change change) {
        return change instanceof Change.Forget forget
                ? forget.application().toString()
                : TokenFormat.groupOf((Change.Delete) change);
    }

    private Row encode(Durable record, Encoder out) {
        if (record instanceof ApplicationRecord application) {
            write(out.text("application"), application);
            return row(application.submission().id().toString(), "application", out);
        } else if (record instanceof AttemptRecord attempt) {
            write(out.text("attempt"), attempt);
            return row(
                    attempt.id().application().toString(),
                    "attempt-" + attempt.id().number(),
                    out);
        } else if (record instanceof Durable.NodeSettings nodes) {
            out.text("nodes")
                    .map(nodes.partitions(), out::flag)
                    .map(nodes.overrides(), override -> write(out, override));
            return row("", "nodes", out);
        }
        return row("", "census", out.text("census").list(((Durable.Census) record).nodes(), node -> write(out, node)));
    }

    /** Throws {@link IllegalArgumentException} for a damaged record. */
    Change.Put decode(byte[] body) {
        Decoder in = new Decoder(body);
        String kind = in.text();
        return switch (kind) {
            case "application" -> new Change.Core(application(in));
            case "attempt" -> new Change.Core(attempt(in));
            case "nodes" -> new Change.Core(new Durable.NodeSettings(in.map(in::flag), in.map(() -> override(in))));
            case "census" -> new Change.Core(new Durable.Census(in.list(() -> node(in))));
            case "launch" -> new Change.Launch(applicationKey(in), in.bytes());
            case "queues" ->
                new Change.Queues(
                        in.text(), in.text(), in.text(), in.map(in::text), in.number(), in.hasMore() ? in.text() : "");
            case "keys" -> new Change.MasterKeys(in.list(() -> new Change.MasterKeys.Key(in.integer(), in.bytes())));
            case "job" -> new Change.History(in.integer(), JobFormat.read(in));
            case "run" -> new Change.Run(in.number(), in.number());
            default -> TokenFormat.decode(kind, in);
        };
    }

    static Row row(String group, String name, Encoder out) {
        return new Row(group, name, ByteBuffer.wrap(out.finish()));
    }

    void write(Encoder out, ApplicationRecord application) {
        write(out, application.submission());
        out.text(application.queue()).number(application.priority());
        out.number(application.submittedMillis()).number(application.deadlineMillis());
        out.text(application.state().name()).text(application.verdict().name());
        out.text(application.diagnostics()).number(application.endedMillis());
        ResourceSeconds usage = application.usage();
        ResourceSeconds.Preempted preempted = usage.preempted();
        out.number(usage.mibSeconds()).number(usage.coreSeconds()).number(preempted.containers());
        out.number(preempted.masters())
                .number(preempted.mib())
                .number(preempted.cores())
                .number(preempted.mibSeconds())
                .number(preempted.coreSeconds());
        out.list(
                application.submission().origin().chain(),
                cause -> out.text(cause.kind().name()).text(cause.name()));
    }

    /** Before format 3 it ended with the number of preempted containers. */
    ApplicationRecord application(Decoder in) {
        Submission submission = submission(in);
        String queue = in.text();
        int priority = in.integer();
        long submittedMillis = in.number();
        long deadlineMillis = in.number();
        ApplicationState state = ApplicationState.valueOf(in.text());
        Verdict verdict = Verdict.valueOf(in.text());
        String diagnostics = in.text();
        long endedMillis = in.number();
        ResourceSeconds usage = new ResourceSeconds(in.number(), in.number(), preempted(in));
        List<Origin.Cause> chain =
                in.hasMore() ? in.list(() -> new Origin.Cause(Origin.Kind.valueOf(in.text()), in.text())) : List.of();
        return new ApplicationRecord(
                submission.from(new Origin(chain)),
                queue,
                priority,
                submittedMillis,
                deadlineMillis,
                state,
                verdict,
                diagnostics,
                endedMillis,
                usage);
    }

    private static ResourceSeconds.Preempted preempted(Decoder in) {
        int containers = in.integer();
        return in.hasMore()
                ? new ResourceSeconds.Preempted(
                        containers, in.integer(), in.number(), in.number(), in.number(), in.number())
                : new ResourceSeconds.Preempted(containers, 0, 0, 0, 0, 0);
    }

    private void write(Encoder out, Submission submission) {
        write(out, submission.id())
                .text(submission.user())
                .text(submission.name())
                .text(submission.type());
        out.text(submission.queue())
                .optional(submission.priority(), priority -> out.number(priority))
                .list(submission.tags(), out::text);
        out.list(submission.master(), row -> write(out, row)).optional(submission.partition(), out::text);
        out.number(submission.maxAttempts())
                .optional(submission.failureWindow(), window -> out.number(window.toMillis()));
        out.flag(submission.keepContainers()).optional(submission.lifetime(), life -> out.number(life.toMillis()));
        Access modifiers = submission.modifiers();
        out.flag(modifiers.everyone()).list(new TreeSet<>(modifiers.users()), out::text);
        out.list(new TreeSet<>(modifiers.groups()), out::text);
    }

    private Submission submission(Decoder in) {
        Supplier<Duration> duration = () -> Duration.ofMillis(in.number());
        return new Submission(
                applicationKey(in),
                in.text(),
                in.text(),
                in.text(),
                in.text(),
                in.optional(in::integer),
                in.list(in::text),
                in.list(() -> masterRow(in)),
                in.optional(in::text),
                in.integer(),
                in.optional(duration),
                in.flag(),
                in.optional(duration),
                new Access(in.flag(), Set.copyOf(in.list(in::text)), Set.copyOf(in.list(in::text))),
                Origin.UNKNOWN);
    }

    /** A master's ask has no tags and no constraint: YARN's submission has no place for them. */
    private void write(Encoder out, AskRow row) {
        write(out.number(row.key().priority()).number(row.key().requestId()).text(row.place()), row.size());
        out.number(row.count()).flag(row.relax()).optional(row.partition(), out::text);
    }

    private AskRow masterRow(Decoder in) {
        return new AskRow(
                new AskKey(in.integer(), in.number()),
                in.text(),
                resources(in),
                in.integer(),
                in.flag(),
                in.optional(in::text),
                List.of(),
                null);
    }

    void write(Encoder out, AttemptRecord attempt) {
        write(out, attempt.id().application()).number(attempt.id().number()).number(attempt.startedMillis());
        out.optional(attempt.master(), master -> write(out, master));
        out.text(attempt.state().name()).text(attempt.trackingUrl()).text(attempt.diagnostics());
        out.number(attempt.exitStatus()).flag(attempt.counts()).number(attempt.endedMillis());
    }

    AttemptRecord attempt(Decoder in) {
        AttemptKey id = applicationKey(in).attempt(in.integer());
        return new AttemptRecord(
                id,
                in.number(),
                in.optional(() -> master(in, id)),
                AttemptState.valueOf(in.text()),
                in.text(),
                in.text(),
                in.integer(),
                in.flag(),
                in.number());
    }

    private void write(Encoder out, ContainerInfo master) {
        write(out.number(master.id().number()), master.node());
        write(out.number(master.ask().priority()).number(master.ask().requestId()), master.size());
        out.text(master.partition())
                .list(master.tags(), out::text)
                .list(master.devices(), device -> out.number(device));
        out.number(master.createdMillis());
    }

    private ContainerInfo master(Decoder in, AttemptKey attempt) {
        return new ContainerInfo(
                new ContainerKey(attempt, in.number()),
                node(in),
                new AskKey(in.integer(), in.number()),
                resources(in),
                in.text(),
                in.list(in::text),
                in.list(in::integer),
                true,
                in.number(),
                0);
    }

    static void write(Encoder out, NodeAddress node) {
        out.text(node.id().host())
                .number(node.id().port())
                .number(node.httpPort())
                .text(node.rack());
    }

    static NodeAddress node(Decoder in) {
        return new NodeAddress(new NodeKey(in.text(), in.integer()), in.integer(), in.text());
    }

    private void write(Encoder out, NodeOverride override) {
        out.optional(override.partition(), out::text).optional(override.capacity(), capacity -> write(out, capacity));
        out.map(override.attributes(), out::text).optional(override.drainDeadlineMillis(), out::number);
    }

    private NodeOverride override(Decoder in) {
        return new NodeOverride(
                in.optional(in::text), in.optional(() -> resources(in)), in.map(in::text), in.optional(in::number));
    }

    void write(Encoder out, Resources amount) {
        Map<String, Long> byName = new HashMap<>();
        for (int type = 0; type < amount.length(); type++) {
            byName.put(types.get(type).name(), amount.get(type));
        }
        out.map(byName, out::number);
    }

    /** A type that the site has since removed is dropped. */
    Resources resources(Decoder in) {
        Map<String, Long> byName = in.map(in::number);
        return Resources.generate(
                types.count(), type -> byName.getOrDefault(types.get(type).name(), 0L));
    }

    static Encoder write(Encoder out, ApplicationKey id) {
        return out.number(id.clusterTimestamp()).number(id.number());
    }

    static ApplicationKey applicationKey(Decoder in) {
        return new ApplicationKey(in.number(), in.integer());
    }
}
