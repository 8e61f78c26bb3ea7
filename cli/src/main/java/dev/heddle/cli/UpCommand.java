package dev.heddle.cli;

import static dev.heddle.cli.shell.Words.counted;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;

import dev.heddle.cli.local.LocalCluster;
import dev.heddle.cli.local.LocalClusters;
import dev.heddle.cli.reach.ConfOption;
import dev.heddle.cli.shell.Cleanup;
import dev.heddle.cli.shell.Converters;
import dev.heddle.cli.shell.Table;
import dev.heddle.cli.shell.Terminal;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "up", sortOptions = false, description = "Run a cluster on this machine, until Ctrl-C.")
final class UpCommand implements Callable<Integer> {
    private static final int MAX_NODES = 32;
    private static final int MAX_CLUSTERS = 10;

    static final class Clusters extends Converters.Bounded {
        Clusters() {
            super(MAX_CLUSTERS);
        }
    }

    static final class Nodes extends Converters.Bounded {
        Nodes() {
            super(MAX_NODES);
        }
    }

    @Option(
            names = "--nodes",
            paramLabel = "N",
            converter = Nodes.class,
            description = "How many agents, in each cluster. Default: 1.")
    int nodes = 1;

    @Option(
            names = "--clusters",
            paramLabel = "N",
            converter = Clusters.class,
            description = "Run this many clusters, named c1, c2 and so on, behind a router.")
    @Nullable
    Integer clusters;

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
            if (clusters == null) {
                runOne(cleanup);
            } else {
                runMany(clusters, cleanup);
            }
        }
        return 0;
    }

    private void runOne(Cleanup cleanup) throws IOException, InterruptedException, ExecutionException {
        LocalCluster cluster = LocalCluster.start(data, nodes, pair, cleanup);
        cleanup.open(() -> link(cluster.conf()), link -> () -> unlink(link, cluster.conf()));
        Table facts = new Table();
        addConsoles(facts, "Console", cluster);
        facts.row("Sign in", cluster.signInLink())
                .row("Log", cluster.log())
                .row("For engines", "export HADOOP_CONF_DIR=" + cluster.conf());
        Terminal.OUT.println("Heddle is up, with %s. Ctrl-C stops it.\n".formatted(counted(nodes, "node")));
        facts.row("Try", "heddle run -- echo hello").printTo(Terminal.OUT);
        cluster.awaitEnd();
    }

    private void runMany(int count, Cleanup cleanup) throws IOException, InterruptedException, ExecutionException {
        LocalClusters all = LocalClusters.start(data, count, nodes, pair, cleanup);
        cleanup.open(() -> link(all.conf()), link -> () -> unlink(link, all.conf()));
        Table facts = new Table().row("Console", all.console()).row("Sign in", all.signInLink());
        all.members().forEach((name, cluster) -> addConsoles(facts, "Cluster " + name, cluster));
        Terminal.OUT.println("Heddle is up, with a router and %s of %s. Ctrl-C stops it.\n"
                .formatted(counted(count, "cluster"), counted(nodes, "node")));
        facts.row("Log", all.members().values().iterator().next().log())
                .row("For engines", "export HADOOP_CONF_DIR=" + all.conf())
                .row("Try", "heddle run -- echo hello")
                .printTo(Terminal.OUT);
        all.awaitEnd();
    }

    private void addConsoles(Table facts, String title, LocalCluster cluster) {
        for (LocalCluster.ManagerInfo manager : cluster.managers()) {
            facts.row(
                    title,
                    manager.console() + (pair ? "  (%s, process %d)".formatted(manager.id(), manager.pid()) : ""));
        }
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
