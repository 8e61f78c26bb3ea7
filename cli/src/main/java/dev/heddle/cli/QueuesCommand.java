package dev.heddle.cli;

import dev.heddle.api.Operations;
import dev.heddle.api.QueueView;
import dev.heddle.cli.shell.Table;
import dev.heddle.cli.shell.Terminal;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;

@Command(
        name = "queues",
        description =
                "Show what each queue uses, has reserved and waits for, beside its shares, with a row for each label.")
final class QueuesCommand extends Listing<QueueView> {
    @Override
    QueueView fetch(Operations cluster) {
        return cluster.queues();
    }

    @Override
    void print(QueueView root, Terminal out) {
        Map<String, QueueView> trees = root.byCluster();
        Table table = new Table()
                .row(row(
                        trees == null ? null : "CLUSTER",
                        "QUEUE",
                        "RUNNING",
                        "WAITING",
                        "USED",
                        "RESERVED",
                        "ASKED",
                        "GUARANTEE",
                        "FAIR SHARE",
                        "MAXIMUM"));
        if (trees == null) {
            addRows(null, root, table);
        } else {
            trees.forEach((cluster, tree) -> addRows(cluster, tree, table));
        }
        table.printTo(out);
    }

    private static void addRows(@Nullable String cluster, QueueView queue, Table table) {
        table.row(row(
                cluster,
                queue.path(),
                queue.runningApplications(),
                queue.waitingApplications(),
                amount(queue.used()),
                amount(queue.reserved()),
                amount(queue.asked()),
                amount(queue.guarantee()),
                amount(queue.fairShare()),
                amount(queue.maximum())));
        for (QueueView.OnLabel books : queue.labels()) {
            table.row(row(
                    cluster,
                    "  on " + books.label(),
                    "",
                    "",
                    amount(books.used()),
                    amount(books.reserved()),
                    amount(books.asked()),
                    amount(books.guarantee()),
                    amount(books.fairShare()),
                    amount(books.maximum())));
        }
        queue.children().forEach(child -> addRows(cluster, child, table));
    }
}
