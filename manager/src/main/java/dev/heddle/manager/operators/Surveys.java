package dev.heddle.manager.operators;

import dev.heddle.api.Demand;
import dev.heddle.cluster.view.Survey;
import dev.heddle.manager.writer.Lane;
import dev.heddle.manager.writer.Writer;
import dev.heddle.scheduler.resource.ResourceTypes;
import dev.heddle.scheduler.resource.Resources;
import dev.heddle.scheduler.view.Load;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;

/** Asks the writer for a partition's {@link Demand}. That looks at every container, so callers share an answer for a moment. */
final class Surveys {
    private static final Duration SHARED_FOR = Duration.ofMillis(500);

    private record Taken(Writer writer, long atNanos, CompletableFuture<Survey> survey) {}

    private final ResourceTypes types;
    private final Map<String, Taken> recent = new HashMap<>();

    Surveys(ResourceTypes types) {
        this.types = types;
    }

    synchronized CompletableFuture<Survey> take(Writer writer, String partition) {
        long now = System.nanoTime();
        recent.values().removeIf(taken -> taken.writer != writer || now - taken.atNanos > SHARED_FOR.toNanos());
        return recent.computeIfAbsent(
                        partition,
                        name -> new Taken(
                                writer,
                                now,
                                writer.submit(
                                        Lane.USERS,
                                        core -> name,
                                        (core, same) -> core.cluster().survey(same, core.time()))))
                .survey
                .copy();
    }

    Demand view(Survey survey) {
        Load load = survey.load();
        return new Demand(
                survey.settled(),
                load.waiting().stream()
                        .map(kind -> new Demand.Waiting(
                                amount(kind.size()),
                                kind.count(),
                                kind.ageMillis(),
                                kind.stuckMillis(),
                                kind.together()))
                        .toList(),
                load.waitingApplications(),
                load.running().stream()
                        .map(kind -> new Demand.Running(amount(kind.total()), kind.ageMillis()))
                        .toList(),
                survey.nodes().stream()
                        .map(node -> new Demand.Holding(
                                node.node().host(),
                                node.node().port(),
                                node.takesWork(),
                                amount(node.capacity()),
                                amount(node.used()),
                                node.masters(),
                                node.applications(),
                                node.oldestMillis()))
                        .toList());
    }

    private Map<String, Double> amount(Resources resources) {
        Map<String, Double> amount = new TreeMap<>();
        for (int type = 0; type < types.count(); type++) {
            amount.put(
                    types.get(type).name(),
                    (double) resources.get(type) / types.get(type).scale());
        }
        return amount;
    }
}
