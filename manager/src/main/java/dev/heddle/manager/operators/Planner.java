package dev.heddle.manager.operators;

import static java.util.Objects.requireNonNull;

import dev.heddle.api.Plan;
import dev.heddle.api.QueueDraft;
import dev.heddle.cluster.Cluster;
import dev.heddle.cluster.id.ApplicationKey;
import dev.heddle.cluster.id.NodeKey;
import dev.heddle.cluster.view.ApplicationStatus;
import dev.heddle.manager.published.Published;
import dev.heddle.manager.queues.QueueFile;
import dev.heddle.manager.writer.Lane;
import dev.heddle.manager.writer.Threads;
import dev.heddle.manager.writer.Writer;
import dev.heddle.scheduler.Forecast;
import dev.heddle.scheduler.Sketch;
import dev.heddle.scheduler.queue.QueuePlan;
import dev.heddle.scheduler.reason.Reason;
import dev.heddle.yarn.config.Problem;
import dev.heddle.yarn.queues.CompiledQueues;
import dev.heddle.yarn.queues.QueueSource;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.Semaphore;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.commons.collections4.ListUtils;

/** Works out what a queue file would do. The writer only hands over a copy, in small pages; the caller's thread does the rest. */
final class Planner {
    private static final int NODES_PER_PAGE = 256;
    private static final int APPLICATIONS_PER_PAGE = 64;

    /** For each of the two forecasts. */
    private static final Duration PATIENCE = Duration.ofSeconds(15);

    private final Views views;

    /** A copy is as large as the cluster, so there is one at a time. */
    private final Semaphore turn = new Semaphore(1);

    private record Place(String path, String label) {}

    Planner(Views views) {
        this.views = views;
    }

    Plan plan(Active active, QueueDraft draft) {
        if (!turn.tryAcquire()) {
            throw new RejectedExecutionException("Another plan is being worked out. Try again in a moment.");
        }
        try {
            QueueSource source = QueueDrafts.source(draft);
            CompiledQueues proposed = active.queues().compile(source);
            QueueFile inForce = active.queues().inForce();
            QueuePlan present = inForce.compiled().plan();
            Sketch sketch = sketch(active);
            Forecast after = forecast(sketch, present, proposed.plan());
            Forecast before = forecast(sketch, present, present);
            return new Plan(
                    queues(before, after),
                    applications(sketch, before, after),
                    Stream.of(
                                    proposed.warnings().stream().map(Problem::toString),
                                    otherKind(source, inForce),
                                    unknownLabels(sketch, after))
                            .flatMap(Function.identity())
                            .toList(),
                    before.settled() && after.settled());
        } finally {
            turn.release();
        }
    }

    private static Stream<String> otherKind(QueueSource proposed, QueueFile inForce) {
        return proposed.kind() == inForce.source().kind() || inForce.source().kind() == QueueSource.Kind.DEFAULT
                ? Stream.of()
                : Stream.of(
                        "The manager reads no file of this kind now. To change over, name this kind's scheduler in yarn.resourcemanager.scheduler.class, and run yarn rmadmin -refreshQueues.");
    }

    private static Stream<String> unknownLabels(Sketch sketch, Forecast forecast) {
        return forecast.queues()
                .flattened()
                .filter(queue -> queue.spec().isLeaf()
                        && !queue.spec().defaultPartition().isEmpty()
                        && !sketch.partitions().containsKey(queue.spec().defaultPartition()))
                .map(queue ->
                        "Queue %s would send its work to the label %s, which does not exist. Add the label, or correct the name."
                                .formatted(
                                        queue.path(), Problem.quote(queue.spec().defaultPartition())));
    }

    private static Sketch sketch(Active active) {
        Published published = active.published();
        List<ApplicationKey> oldestFirst =
                published.applications().map(ApplicationStatus::id).sorted().toList();
        List<NodeKey> nodes =
                published.liveNodes().map(node -> node.address().id()).toList();
        return new Sketch(
                published.nodeSettings().partitions(),
                copy(active, nodes, NODES_PER_PAGE, Cluster::sketchNodes),
                copy(active, oldestFirst, APPLICATIONS_PER_PAGE, Cluster::sketchApplications));
    }

    private static <K, T> List<T> copy(
            Active active, List<K> ids, int perPage, BiFunction<Cluster, List<K>, List<T>> query) {
        List<T> copies = new ArrayList<>();
        for (List<K> page : ListUtils.partition(ids, perPage)) {
            copies.addAll(Writer.await(
                    active.writer().submit(Lane.OPERATORS, core -> query.apply(core.cluster(), page))));
        }
        return copies;
    }

    private Forecast forecast(Sketch sketch, QueuePlan inForce, QueuePlan plan) {
        long deadline = Threads.steadyMillis() + PATIENCE.toMillis();
        return Forecast.of(views.types(), sketch, inForce, plan, () -> Threads.steadyMillis() < deadline);
    }

    private List<Plan.Queue> queues(Forecast before, Forecast after) {
        Map<Place, Plan.Shares> old = shares(before);
        Map<Place, Plan.Shares> next = shares(after);
        return Stream.concat(next.keySet().stream(), old.keySet().stream())
                .distinct()
                .map(place -> new Plan.Queue(place.path, place.label, old.get(place), next.get(place)))
                .filter(queue -> !Objects.equals(queue.before(), queue.after()))
                .toList();
    }

    private Map<Place, Plan.Shares> shares(Forecast forecast) {
        Map<Place, Plan.Shares> shares = new LinkedHashMap<>();
        forecast.queues()
                .flattened()
                .forEach(queue -> queue.usage()
                        .forEach(books -> shares.put(
                                new Place(queue.path(), books.partition()),
                                new Plan.Shares(
                                        views.size(books.guarantee()),
                                        views.size(books.maximum().min(books.total())),
                                        views.size(books.steadyShare()),
                                        views.size(books.fairShare())))));
        return shares;
    }

    private List<Plan.Application> applications(Sketch sketch, Forecast before, Forecast after) {
        List<Plan.Application> changed = new ArrayList<>();
        for (Sketch.OfApplicant applicant : sketch.applicants()) {
            String id = applicant.terms().id();
            Forecast.Outcome old = requireNonNull(before.outcomes().get(id));
            Forecast.Outcome next = requireNonNull(after.outcomes().get(id));
            if (old.started() != next.started()
                    || old.preempted() != next.preempted()
                    || !codes(old).equals(codes(next))) {
                changed.add(new Plan.Application(id, applicant.queue(), fate(old), fate(next)));
            }
        }
        return changed;
    }

    private static List<String> codes(Forecast.Outcome outcome) {
        return outcome.reasons().stream().map(Reason::code).toList();
    }

    private Plan.Fate fate(Forecast.Outcome outcome) {
        return new Plan.Fate(
                outcome.started(),
                outcome.preempted(),
                outcome.waiting(),
                outcome.fails(),
                views.why(outcome.reasons()).reasons().stream().findFirst().orElse(null));
    }
}
