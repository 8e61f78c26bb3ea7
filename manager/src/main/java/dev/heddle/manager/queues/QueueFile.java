package dev.heddle.manager.queues;

import dev.heddle.store.Change;
import dev.heddle.yarn.config.ConfigException;
import dev.heddle.yarn.config.Settings;
import dev.heddle.yarn.queues.CompiledQueues;
import dev.heddle.yarn.queues.QueueSource;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A queue file that compiles.
 *
 * @param importedMillis when it was imported or edited, which is also its version
 * @param editedFrom if an operator has edited it, the digest of the site's file that was last imported; else empty
 */
public record QueueFile(QueueSource source, CompiledQueues compiled, long importedMillis, String editedFrom) {
    private static final Logger LOG = LoggerFactory.getLogger(QueueFile.class);

    /** The queues that a manager starts with: the stored ones, or else the site's file. */
    public static QueueFile atStart(Optional<Change.Queues> stored, Settings site) {
        if (stored.isPresent()) {
            Change.Queues queues = stored.get();
            QueueSource source = new QueueSource(
                    QueueSource.Kind.valueOf(queues.kind()), queues.file(), queues.text(), queues.includes());
            try {
                return new QueueFile(source, source.compile(site), queues.importedMillis(), queues.editedFrom());
            } catch (ConfigException e) {
                LOG.warn(
                        "The stored queues do not suit the site's present settings, so its queue file is read instead. {}",
                        e.getMessage());
            }
        }
        return read(site);
    }

    static QueueFile read(Settings site) {
        QueueSource source = QueueSource.read(site).requirePresent(site);
        return new QueueFile(source, source.compile(site), System.currentTimeMillis(), "");
    }

    /** The digest of the site's file as it was imported. While the file stays so, an edit stands. */
    String imported() {
        return editedFrom.isEmpty() ? source.digest() : editedFrom;
    }

    public Change.Queues stored() {
        return new Change.Queues(
                source.kind().name(), source.file(), source.text(), source.includes(), importedMillis, editedFrom);
    }

    /** When each of its files on this machine was last written; zero for one that is missing. */
    List<Long> modifiedMillis(Path folder) {
        return Stream.concat(Stream.of(source.file()), source.includes().keySet().stream())
                .map(name -> folder.resolve(name).toFile().lastModified())
                .toList();
    }
}
