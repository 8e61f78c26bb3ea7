package dev.heddle.cli;

import dev.heddle.api.ApiException;
import dev.heddle.api.NodeView;
import dev.heddle.api.Operations;
import dev.heddle.api.Page;
import dev.heddle.cli.shell.Converters;
import dev.heddle.cli.shell.Terminal;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "drain", description = "Take a node out once nothing on it is needed. For administrators.")
final class DrainCommand extends Report<NodesCommand.Answer> {
    /** Options that exclude each other. */
    static final class Mode {
        @Option(
                names = "--timeout",
                paramLabel = "TIME",
                converter = Converters.Time.class,
                description = "After this long, as in 90s or 2h, it leaves whatever it holds. Default: the site's.")
        @Nullable
        Duration timeout;

        @Option(names = "--cancel", description = "Let it take work again.")
        boolean cancel;
    }

    @ArgGroup
    Mode mode = new Mode();

    @Parameters(paramLabel = "NODE", description = "HOST:PORT, or HOST for every node on it.")
    String name = "";

    @Override
    NodesCommand.Answer fetch(Operations cluster) {
        List<NodeView> named = Page.collect(cluster::nodes).stream()
                .filter(node -> node.id().equalsIgnoreCase(name) || node.host().equalsIgnoreCase(name))
                .toList();
        if (named.isEmpty()) {
            throw ApiException.noSuchNode(name);
        }
        return new NodesCommand.Answer(named.stream()
                .map(node -> mode.cancel ? cluster.cancelDrain(node.id()) : cluster.drain(node.id(), mode.timeout))
                .toList());
    }

    @Override
    void print(NodesCommand.Answer answer, Terminal out) {
        NodesCommand.printTable(answer.nodes(), out);
        for (NodeView node : answer.nodes()) {
            if (node.state() == NodeView.State.DECOMMISSIONED) {
                Terminal.ERR.println(
                        mode.cancel
                                ? "%s had left already. Start its agent to bring it back.".formatted(node.id())
                                : "%s has left. To bring it back, run heddle drain --cancel %<s, and start its agent."
                                        .formatted(node.id()));
            }
        }
    }
}
