package dev.heddle.manager.loans;

import dev.heddle.cluster.Command;
import dev.heddle.cluster.loan.EpochRange;
import dev.heddle.manager.logs.LenderPasses;
import dev.heddle.manager.published.Published;
import dev.heddle.manager.tokens.JobTokens;
import dev.heddle.manager.writer.Journal;
import dev.heddle.manager.writer.Lane;
import dev.heddle.manager.writer.Writer;
import dev.heddle.yarn.config.ConfigException;
import dev.heddle.yarn.config.NamedCluster;
import dev.heddle.yarn.config.Settings;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps a {@link LenderLink} to each cluster that the manager may borrow from. As a chore, it follows changes to the site's clusters. */
public final class Borrower implements Runnable, AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Borrower.class);

    private final Path folder;
    private final EpochRange epochs;
    private final Writer writer;
    private final LenderPasses passes;
    private final Function<NamedCluster, LenderLink> linkTo;
    private final Map<String, LenderLink> links = new HashMap<>();
    private long readMillis;
    private boolean closed;

    public Borrower(
            Path folder,
            EpochRange epochs,
            Writer writer,
            Journal journal,
            Published published,
            JobTokens tokens,
            LenderPasses passes) {
        this.folder = folder;
        this.epochs = epochs;
        this.writer = writer;
        this.linkTo = cluster -> new LenderLink(cluster, writer, journal, published, tokens, passes);
        this.passes = passes;
    }

    /** A link outlasts its cluster's removal, for the sake of what that has lent. */
    public synchronized void follow(BorrowConfig config) {
        Command federate = new Command.Federate(config.federation(epochs));
        writer.tell(Lane.OWN, federate);
        for (NamedCluster cluster : config.others()) {
            if (config.calls(cluster) && !closed) {
                links.computeIfAbsent(
                                cluster.name(), name -> linkTo.apply(cluster).start())
                        .aimAt(cluster);
            }
        }
    }

    /** The first round reads the file whatever its age, because a standby may have held its settings for long. */
    @Override
    public void run() {
        passes.sweep();
        long writtenMillis = folder.resolve("yarn-site.xml").toFile().lastModified();
        if (writtenMillis != readMillis && writtenMillis != 0) {
            try {
                follow(BorrowConfig.read(Settings.load(folder)));
            } catch (ConfigException refusal) {
                LOG.warn("The clusters to borrow from stay as they were. {}", refusal.getMessage());
            }
            readMillis = writtenMillis;
        }
    }

    @Override
    public synchronized void close() {
        closed = true;
        links.values().forEach(LenderLink::close);
    }
}
