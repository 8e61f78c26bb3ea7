package dev.heddle.agent.container;

import dev.heddle.agent.cache.ResourceCache;
import dev.heddle.agent.disk.Disks;
import dev.heddle.agent.disk.Layout;
import dev.heddle.agent.files.Account;
import dev.heddle.agent.files.Janitor;
import dev.heddle.agent.files.UserFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The space that containers and applications hold in the local folders. It never waits for a deletion. */
public final class Housekeeping {
    private static final Logger LOG = LoggerFactory.getLogger(Housekeeping.class);

    private final Disks disks;
    private final UserFiles files;
    private final ResourceCache cache;
    private final Janitor janitor;
    private final Duration delay;

    public Housekeeping(Disks disks, UserFiles files, ResourceCache cache, Janitor janitor, Duration delay) {
        this.disks = disks;
        this.files = files;
        this.cache = cache;
        this.janitor = janitor;
        this.delay = delay;
    }

    ResourceCache.Lease lease(Grant grant) {
        return cache.lease(grant.user(), grant.application());
    }

    void clearContainer(Grant grant) {
        delete(grant.user(), local -> Layout.container(local, grant.user(), grant.id()));
    }

    void clearApplication(ApplicationId application, Account owner) {
        cache.forget(owner, application);
        delete(owner, local -> Layout.application(local, owner, application));
    }

    private void delete(Account owner, UnaryOperator<Path> under) {
        janitor.delete(owner, disks.allLocal().stream().map(under).toList(), delay);
    }

    /** Keeps the caches and the folders of these applications, and deletes those of all others. */
    void recover(Map<ApplicationId, Account> applications, boolean machineRestarted) {
        cache.recover(applications, !machineRestarted);
        Set<String> kept =
                applications.keySet().stream().map(ApplicationId::toString).collect(Collectors.toSet());
        for (Path local : disks.allLocal()) {
            try {
                for (UserFiles.Entry home : files.list(Account.AGENT, Layout.users(local), Integer.MAX_VALUE)) {
                    clearAllBut(kept, local, new Account(home.name()));
                }
            } catch (IOException e) {
                LOG.warn("Cannot clear old applications from {}: {}", local, e.toString());
            }
        }
    }

    private void clearAllBut(Set<String> kept, Path local, Account user) throws IOException {
        for (UserFiles.Entry folder : files.list(user, Layout.applications(local, user), Integer.MAX_VALUE)) {
            if (!kept.contains(folder.name())) {
                // The application may yet come back to this node, and must not lose its new folder.
                Path scratch = Layout.scratchBeside(folder.path());
                files.move(user, folder.path(), scratch);
                janitor.delete(user, List.of(scratch), delay);
            }
        }
    }
}
