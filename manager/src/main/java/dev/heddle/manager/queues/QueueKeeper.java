package dev.heddle.manager.queues;

import dev.heddle.cluster.Command;
import dev.heddle.manager.writer.Lane;
import dev.heddle.manager.writer.Writer;
import dev.heddle.scheduler.reason.RefusedException;
import dev.heddle.scheduler.resource.ResourceTypes;
import dev.heddle.yarn.config.ConfigException;
import dev.heddle.yarn.config.Settings;
import dev.heddle.yarn.queues.CompiledQueues;
import dev.heddle.yarn.queues.QueueSource;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Imports the queue file: at a start, on an operator's word, and when it has changed. An import is all or nothing. Any
 * thread but the writer may call it; files are read and compiled on that thread.
 */
public final class QueueKeeper {
    private static final Logger LOG = LoggerFactory.getLogger(QueueKeeper.class);

    /** A refused file is read again after this many looks, since the fault may be in a file that is not watched. */
    private static final int LOOKS_BETWEEN_TRIES = 5;

    private final Path folder;
    private final ResourceTypes types;
    private final Writer writer;

    private volatile QueueFile inForce;
    private List<Long> handled;
    private List<Long> lastSeen;

    /** Why the file was last refused, until it is taken. */
    private volatile @Nullable String refusal;

    private int looks;

    public QueueKeeper(QueueFile inForce, Path folder, ResourceTypes types, Writer writer) {
        this.inForce = inForce;
        this.folder = folder;
        this.types = types;
        this.writer = writer;
        handled = inForce.modifiedMillis(folder);
        lastSeen = handled;
    }

    /**
     * Imports a file that changed while this manager was not active.
     *
     * @param paired if so, a file that is older than the last import is one that this manager was never sent
     */
    public synchronized void catchUp(Settings site, boolean paired) {
        try {
            QueueFile file = QueueFile.read(site);
            if (file.imported().equals(inForce.imported())) {
                warn(inForce);
            } else if (paired && Collections.max(file.modifiedMillis(folder)) <= inForce.importedMillis()) {
                LOG.warn(
                        "{} is older than the stored queues, which stay in force. Update it, or run yarn rmadmin -refreshQueues to use it as it is.",
                        folder.resolve(file.source().file()));
            } else {
                put(file);
            }
        } catch (ConfigException | RefusedException e) {
            logRefusal(e);
        }
    }

    /** Imports the file as it is now, with the scheduler's settings in {@code yarn-site.xml}. Throws if it is refused. */
    public synchronized void refresh() {
        handled = inForce.modifiedMillis(folder);
        put(read());
        refusal = null;
    }

    /** Puts an operator's text in force, until the site's file next changes. Throws if it is refused. */
    public synchronized QueueFile edit(QueueSource source, long version) {
        if (version != inForce.importedMillis()) {
            throw new RefusedException(
                    RefusedException.Code.STALE_VERSION,
                    "The queues have changed since you read them. Read them again, and repeat your edit.");
        }
        put(new QueueFile(
                source, compile(source), Math.max(System.currentTimeMillis(), version + 1), inForce.imported()));
        return inForce;
    }

    /** Why the site's file is not in force, if it was refused. */
    public Optional<String> refusal() {
        return Optional.ofNullable(refusal);
    }

    /** Imports a file that has changed, once it has stayed the same between two calls: it may still be being written. */
    public synchronized void watch() {
        List<Long> seen = inForce.modifiedMillis(folder);
        boolean settled = seen.equals(lastSeen) && seen.get(0) != 0;
        lastSeen = seen;
        if (settled && (!seen.equals(handled) || (refusal != null && ++looks % LOOKS_BETWEEN_TRIES == 0))) {
            handled = seen;
            try {
                QueueFile file = read();
                if (!file.imported().equals(inForce.imported())) {
                    put(file);
                } else if (refusal != null) {
                    LOG.info("The queue file is accepted again, and is as it was at the last import");
                }
                refusal = null;
            } catch (ConfigException | RefusedException e) {
                logRefusal(e);
            }
        }
    }

    public QueueFile inForce() {
        return inForce;
    }

    /** As an import would, with the site's settings as they are now. */
    public CompiledQueues compile(QueueSource source) {
        return source.compile(site());
    }

    private QueueFile read() {
        return QueueFile.read(site());
    }

    /** As the files are now. */
    public Settings site() {
        Settings site = Settings.load(folder);
        if (!site.resourceTypes().equals(types)) {
            throw new ConfigException("The resource types have changed. Restart the manager to use them.");
        }
        return site;
    }

    /** The core may take the queues and the store then fail. They are in force all the same, and are stored when it works again. */
    private void put(QueueFile file) {
        AtomicBoolean taken = new AtomicBoolean();
        try {
            Writer.await(writer.submitDurably(Lane.OPERATORS, core -> {
                core.apply(new Command.ReplaceQueues(file.compiled().plan()));
                core.store(file.stored());
                taken.set(true);
                return file;
            }));
        } finally {
            inForce = taken.get() ? file : inForce;
        }
        LOG.info(
                "Imported {} queues from {}",
                file.compiled().paths().size(),
                file.editedFrom().isEmpty() ? folder.resolve(file.source().file()) : "an operator's edit");
        warn(file);
    }

    private static void warn(QueueFile file) {
        file.compiled().warnings().forEach(warning -> LOG.warn("{}", warning));
    }

    private void logRefusal(RuntimeException failure) {
        String message = String.valueOf(failure.getMessage());
        if (!message.equals(refusal)) {
            LOG.error("The import of the queue file failed, so the queues stay as they were. {}", message);
        }
        refusal = message;
    }
}
