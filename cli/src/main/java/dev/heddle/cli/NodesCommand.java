package dev.heddle.cli;

import static dev.heddle.cli.shell.Words.time;

import dev.heddle.api.NodeView;
import dev.heddle.api.Operations;
import dev.heddle.api.Page;
import dev.heddle.cli.shell.Table;
import dev.heddle.cli.shell.Terminal;
import java.util.List;
import picocli.CommandLine.Command;

@Command(
        name = "nodes",
        description = "List nodes: what each runs, has reserved and offers, and why it is unhealthy or still draining.")
final class NodesCommand extends Listing<NodesCommand.Answer> {
    record Answer(List<NodeView> nodes) {}

    @Override
    Answer fetch(Operations cluster) {
        return new Answer(Page.collect(cluster::nodes));
    }

    @Override
    void print(Answer answer, Terminal out) {
        printTable(answer.nodes(), out);
        if (answer.nodes().isEmpty()) {
            Terminal.ERR.println(
                    "No agent has registered. Start one with heddle agent, or, if the manager has just started or taken over, ask again in a moment.");
        }
    }

    static void printTable(List<NodeView> nodes, Terminal out) {
        Table table = new Table()
                .row(row(
                        heading(nodes.stream().map(NodeView::cluster)),
                        "ID",
                        "STATE",
                        "RACK",
                        "LABEL",
                        "CONTAINERS",
                        "USED",
                        "RESERVED",
                        "CAPACITY",
                        "NOTE"));
        for (NodeView node : nodes) {
            table.row(row(
                    node.cluster(),
                    node.id(),
                    node.state(),
                    node.rack(),
                    node.partition(),
                    node.containers(),
                    amount(node.used()),
                    amount(node.reserved()),
                    amount(node.capacity()),
                    note(node)));
        }
        table.printTo(out);
    }

    private static String note(NodeView node) {
        Long deadline = node.drainDeadlineMillis();
        return node.state() == NodeView.State.DRAINING && deadline != null
                ? "%s (leaves by %s)".formatted(node.note(), time(deadline)).strip()
                : node.note();
    }
}
