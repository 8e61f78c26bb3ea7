package dev.heddle.agent.files;

import dev.heddle.agent.threads.Threads;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Deletes trees on threads of its own. What it has not reached when the agent stops, the next agent finds again. */
public final class Janitor implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Janitor.class);

    private final Threads.Timer timer = new Threads.Timer("janitor", 2);
    private final UserFiles files;

    public Janitor(UserFiles files) {
        this.files = files;
    }

    public void delete(Account owner, List<Path> trees, Duration delay) {
        timer.after(delay, () -> trees.forEach(tree -> delete(owner, tree)));
    }

    private void delete(Account owner, Path tree) {
        try {
            files.delete(owner, tree);
        } catch (IOException e) {
            LOG.warn("Cannot delete {}: {}", tree, e.toString());
        }
    }

    @Override
    public void close() {
        timer.close();
    }
}
