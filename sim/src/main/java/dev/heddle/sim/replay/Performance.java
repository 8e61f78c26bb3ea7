package dev.heddle.sim.replay;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.heddle.cluster.Command;
import dev.heddle.cluster.Effect;
import dev.heddle.cluster.id.ApplicationKey;
import dev.heddle.cluster.id.AttemptKey;
import dev.heddle.cluster.id.ContainerKey;
import dev.heddle.cluster.id.NodeKey;
import dev.heddle.cluster.model.ContainerInfo;
import dev.heddle.cluster.model.Exit;
import dev.heddle.cluster.model.MasterAddress;
import dev.heddle.cluster.model.Origin;
import dev.heddle.cluster.model.Submission;
import dev.heddle.cluster.model.Verdict;
import dev.heddle.scheduler.ask.AskKey;
import dev.heddle.scheduler.ask.AskRow;
import dev.heddle.scheduler.queue.Access;
import dev.heddle.scheduler.queue.Caller;
import dev.heddle.sim.trace.Job;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One job being played, by a master that polls each second while it has anything to say or to hear. */
final class Performance {
    /** One of the present stage's groups of tasks. Its place in the stage is its request id. */
    private static final class Group {
        final Job.Tasks tasks;
        final boolean leavesOutput;
        boolean due;
        boolean changed;
        int unstarted;

        Group(Job.Tasks tasks, boolean leavesOutput) {
            this.leavesOutput = leavesOutput;
            this.tasks = tasks;
            unstarted = tasks.count();
        }
    }

    private record Task(Group group, NodeKey node) {}

    final Job job;
    final ApplicationKey id;

    /** Its home. */
    final VirtualCluster cluster;

    /** The full path, once it has one. */
    String queue = "";

    /** When its first task started; negative before. */
    long firstTaskMillis = -1;

    int killed;

    private final List<VirtualCluster> byEpoch;
    private final Consumer<Performance> wantsToPoll;
    private final Map<ContainerKey, Task> running = new HashMap<>();

    /** The tasks that have left output on each node, for a later stage. */
    private final Map<NodeKey, List<Job.Tasks>> outputs = new HashMap<>();

    private List<Group> groups = List.of();
    private int stage = -1;
    private long unfinished;
    private @Nullable AttemptKey attempt;
    private @Nullable ContainerInfo master;

    Performance(
            Job job,
            ApplicationKey id,
            VirtualCluster cluster,
            List<VirtualCluster> byEpoch,
            Consumer<Performance> wantsToPoll) {
        this.byEpoch = byEpoch;
        this.job = job;
        this.id = id;
        this.cluster = cluster;
        this.wantsToPoll = wantsToPoll;
    }

    Command submission() {
        List<AskRow> masterAsk =
                job.master().isNone() ? List.of() : List.of(AskRow.anywhere(new AskKey(0, -1), job.master(), 1));
        return new Command.Submit(
                new Caller(job.user(), List.of(), true),
                new Submission(
                        id,
                        job.user(),
                        job.name(),
                        "REPLAY",
                        job.queue(),
                        null,
                        List.of(),
                        masterAsk,
                        null,
                        0,
                        null,
                        false,
                        null,
                        Access.NOBODY,
                        Origin.UNKNOWN));
    }

    /** A master that follows a preempted one plays the present stage again. */
    void begin(AttemptKey next, @Nullable ContainerInfo container) {
        attempt = next;
        master = container;
        stage = Math.max(0, stage);
        cluster.apply(new Command.RegisterMaster(next, new MasterAddress("", -1, "")));
        cluster.after(job.startUpMillis(), () -> {
            if (next.equals(attempt)) {
                beginStage();
            }
        });
    }

    /** Whether it runs a task, or will ask for one by itself. */
    boolean isBusy() {
        return attempt != null
                && (!running.isEmpty() || groups.isEmpty() || groups.stream().anyMatch(group -> !group.due));
    }

    void attemptEnded() {
        attempt = null;
        groups = List.of();
        running.clear();
    }

    boolean needsOutputOn(NodeKey node) {
        return outputs.containsKey(node);
    }

    /** A node has gone, and the tasks whose output it held run again. Returns whether its master must poll. */
    boolean lose(NodeKey node) {
        List<Job.Tasks> lost = requireNonNullElse(outputs.remove(node), List.of());
        killed += lost.size();
        if (attempt == null) {
            return false;
        }
        for (Job.Tasks tasks : lost) {
            Group again = new Group(new Job.Tasks(1, tasks.size(), tasks.durationMillis(), 0), true);
            again.due = true;
            again.changed = true;
            groups = Stream.concat(groups.stream(), Stream.of(again)).toList();
            unfinished++;
        }
        return !lost.isEmpty()
                || running.values().stream().anyMatch(task -> task.node().equals(node));
    }

    /** Returns whether it still waits for a container. */
    boolean poll() {
        AttemptKey current = attempt;
        if (current == null) {
            return false;
        }
        List<AskRow> asks = new ArrayList<>();
        for (int index = 0; index < groups.size(); index++) {
            Group group = groups.get(index);
            if (group.changed) {
                asks.add(AskRow.anywhere(new AskKey(1, index), group.tasks.size(), group.unstarted));
                group.changed = false;
            }
        }
        cluster.apply(new Command.Allocate(current, 0, asks, List.of(), List.of(), List.of()));
        if (!asks.isEmpty()) {
            cluster.apply(new Command.Settle());
        }
        Effect.Delivery delivery =
                (Effect.Delivery) cluster.apply(new Command.Collect(current)).get(0);
        delivery.granted().forEach(this::start);
        delivery.borrowed().forEach(lent -> start(lent.info()));
        for (Exit exit : delivery.ended()) {
            if (!cluster.granted(exit.container())) {
                // The next call says that it has heard.
                wantsToPoll.accept(this);
            }
            Task task = running.remove(exit.container());
            if (task != null) {
                killed++;
                task.group().unstarted++;
                task.group().changed = true;
                wantsToPoll.accept(this);
            }
        }
        return groups.stream().anyMatch(group -> group.due && group.unstarted > 0);
    }

    private void beginStage() {
        List<Group> begun = job.stages().get(stage).stream()
                .map(tasks -> new Group(tasks, stage + 1 < job.stages().size()))
                .toList();
        groups = begun;
        unfinished = begun.stream().mapToLong(group -> group.unstarted).sum();
        for (Group group : begun) {
            cluster.after(Math.max(0, job.submitMillis() + group.tasks.delayMillis() - cluster.millis()), () -> {
                group.due = true;
                group.changed = true;
                if (poll()) {
                    wantsToPoll.accept(this);
                }
            });
        }
    }

    private void start(ContainerInfo container) {
        Group group = groups.get((int) container.ask().requestId());
        group.unstarted--;
        running.put(container.id(), new Task(group, container.node().id()));
        firstTaskMillis = firstTaskMillis < 0 ? cluster.millis() : firstTaskMillis;
        cluster.after(group.tasks.durationMillis(), () -> end(container));
    }

    /** A task that was preempted just now, and ends before its master has heard so, counts as done. */
    private void end(ContainerInfo container) {
        Task task = running.remove(container.id());
        if (task == null) {
            return;
        }
        if (task.group().leavesOutput) {
            outputs.computeIfAbsent(task.node(), node -> new ArrayList<>()).add(task.group().tasks);
        }
        byEpoch.get((int) container.id().epoch()).exit(container);
        if (--unfinished > 0) {
            return;
        }
        if (++stage < job.stages().size()) {
            beginStage();
        } else {
            outputs.clear();
            ContainerInfo own = master;
            cluster.apply(new Command.FinishMaster(requireNonNull(attempt), Verdict.SUCCEEDED, "", ""));
            if (own != null) {
                cluster.exit(own);
            }
        }
    }
}
