package dev.heddle.cli;

import dev.heddle.api.Operations;
import dev.heddle.api.QueueView;
import dev.heddle.cli.shell.Table;
import dev.heddle.cli.shell.Terminal;
import picocli.CommandLine.Command;

@Command(name = "queues", description = "Show the queue tree.")
final class QueuesCommand extends Report<QueueView> {
    @Override
    QueueView fetch(Operations cluster) {
        return cluster.queues();
    }

    @Override
    void print(QueueView root, Terminal out) {
        Table table = new Table()
                .row("QUEUE", "RUNNING", "WAITING", "USED", "RESERVED", "ASKED", "GUARANTEE", "FAIR SHARE", "MAXIMUM");
        addRows(root, table);
        table.printTo(out);
    }

    private static void addRows(QueueView queue, Table table) {
        table.row(
                queue.path(),
                queue.runningApplications(),
                queue.waitingApplications(),
                amount(queue.used()),
                amount(queue.reserved()),
                amount(queue.asked()),
                amount(queue.guarantee()),
                amount(queue.fairShare()),
                amount(queue.maximum()));
        for (QueueView.OnLabel books : queue.labels()) {
            table.row(
                    "  on " + books.label(),
                    "",
                    "",
                    amount(books.used()),
                    amount(books.reserved()),
                    amount(books.asked()),
                    amount(books.guarantee()),
                    amount(books.fairShare()),
                    amount(books.maximum()));
        }
        queue.children().forEach(child -> addRows(child, table));
    }
}
