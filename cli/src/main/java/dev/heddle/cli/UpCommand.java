package dev.heddle.cli;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;

import dev.heddle.cli.local.LocalCluster;
import dev.heddle.cli.shell.Cleanup;
import dev.heddle.cli.shell.Table;
import dev.heddle.cli.shell.Terminal;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "up", sortOptions = false, description = "Run a cluster on this machine, until Ctrl-C.")
final class UpCommand implements Callable<Integer> {
    private static final int MAX_NODES = 32;

    static final class Nodes extends Converters.Bounded {
        Nodes() {
            super(MAX_NODES);
        }
    }

    @Option(names = "--nodes", paramLabel = "N", converter = Nodes.class, description = "How many agents. Default: 1.")
    int nodes = 1;

    @Option(
            names = "--data",
            paramLabel = "DIR",
            description = "Where configuration, state and logs are kept. Default: ~/.heddle/local.")
    Path data = ConfOption.userFolder().resolve("local");

    @Option(names = "--ha", description = "Run an active and a standby manager, and a ZooKeeper.")
    boolean pair;

    @Override
    public Integer call() throws IOException, InterruptedException, ExecutionException {
        try (Cleanup cleanup = new Cleanup()) {
            LocalCluster cluster = LocalCluster.start(data, nodes, pair, cleanup);
            cleanup.open(() -> link(cluster.conf()), link -> () -> unlink(link, cluster.conf()));
            Table facts = new Table();
            for (LocalCluster.ManagerInfo manager : cluster.managers()) {
                facts.row(
                        "Console",
                        manager.console() + (pair ? "  (%s, process %d)".formatted(manager.id(), manager.pid()) : ""));
            }
            facts.row("Sign in", cluster.signInLink())
                    .row("Log", cluster.log())
                    .row("For engines", "export HADOOP_CONF_DIR=" + cluster.conf());
            Terminal.OUT.println(
                    "Heddle is up, with %d %s. Ctrl-C stops it.\n".formatted(nodes, nodes == 1 ? "node" : "nodes"));
            facts.row("Try", "heddle run -- echo hello").printTo(Terminal.OUT);
            cluster.awaitEnd();
        }
        return 0;
    }

    private static Path link(Path conf) throws IOException {
        Path link = ConfOption.latestLocalCluster();
        Path draft = Files.createDirectories(ConfOption.userFolder())
                .resolve("conf." + ProcessHandle.current().pid());
        return Files.move(Files.createSymbolicLink(draft, conf), link, ATOMIC_MOVE);
    }

    /** A later {@code heddle up} may have taken the link over. */
    private static void unlink(Path link, Path conf) throws IOException {
        if (Files.isSymbolicLink(link) && Files.readSymbolicLink(link).equals(conf)) {
            Files.delete(link);
        }
    }
}
