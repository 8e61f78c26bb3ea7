package dev.heddle.cluster;

import dev.heddle.cluster.view.Survey;
import dev.heddle.scheduler.Grant;
import java.util.List;

/** Says what each node of a partition holds. */
final class Surveyor {
    private Surveyor() {}

    static List<Survey.Holding> holdings(String partition, NodeRoll nodes, Roll roll, long wallMillis) {
        int[] applications = new int[nodes.numbers()];
        long[] oldest = new long[nodes.numbers()];
        for (Application application : roll.live()) {
            long age = Math.max(0, wallMillis - application.record.submittedMillis());
            if (!application.state.ended()) {
                application.visited.stream().forEach(number -> {
                    applications[number]++;
                    oldest[number] = Math.max(oldest[number], age);
                });
            }
        }
        return nodes.all().stream()
                .filter(node -> !node.state.gone() && node.partition.equals(partition))
                .map(node -> new Survey.Holding(
                        node.id,
                        node.takesWork(),
                        node.capacity(),
                        node.machine.charged(),
                        (int) node.machine.grants().stream()
                                .filter(Grant::isMaster)
                                .count(),
                        applications[node.number],
                        oldest[node.number]))
                .toList();
    }
}
