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
        Table table = new Table().row("QUEUE", "RUNNING", "WAITING", "USED", "ASKED", "GUARANTEE", "MAXIMUM");
        addRows(root, table);
        table.printTo(out);
    }

    private static void addRows(QueueView queue, Table table) {
        table.row(
                queue.path(),
                queue.runningApplications(),
                queue.waitingApplications(),
                queue.used().describe(),
                queue.asked().describe(),
                queue.guarantee().describe(),
                queue.maximum().describe());
        queue.children().forEach(child -> addRows(child, table));
    }
}
