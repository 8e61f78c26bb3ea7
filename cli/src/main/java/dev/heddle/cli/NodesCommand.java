package dev.heddle.cli;

import dev.heddle.api.NodeView;
import dev.heddle.api.Operations;
import dev.heddle.api.Page;
import dev.heddle.cli.shell.Table;
import dev.heddle.cli.shell.Terminal;
import java.util.List;
import picocli.CommandLine.Command;

@Command(name = "nodes", description = "List nodes.")
final class NodesCommand extends Report<NodesCommand.Answer> {
    record Answer(List<NodeView> nodes) {}

    @Override
    Answer fetch(Operations cluster) {
        return new Answer(Page.collect(cluster::nodes));
    }

    @Override
    void print(Answer answer, Terminal out) {
        Table table = new Table().row("ID", "STATE", "RACK", "CONTAINERS", "USED", "CAPACITY", "HEALTH");
        for (NodeView node : answer.nodes()) {
            table.row(
                    node.id(),
                    node.state(),
                    node.rack(),
                    node.containers(),
                    node.used().describe(),
                    node.capacity().describe(),
                    node.health().isBlank() ? "-" : node.health());
        }
        table.printTo(out);
        if (answer.nodes().isEmpty()) {
            Terminal.ERR.println("No agent has registered. Start one with heddle agent.");
        }
    }
}
