package dev.heddle.agent.logs;

import dev.heddle.agent.disk.Layout;
import java.io.IOException;
import java.util.SortedSet;
import java.util.function.Predicate;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Takes logs off the node, with all that is noted of their containers. Any thread may call it. */
record Eraser(LocalLogs local, Roster roster, Outlet outlet) {
    private static final Logger LOG = LoggerFactory.getLogger(Eraser.class);

    boolean isShipped(LogBundle bundle, SortedSet<ContainerId> containers) {
        boolean shipped = true;
        for (ContainerId container : containers) {
            try {
                shipped &= outlet.hasTaken(bundle.owner(), container, local.of(bundle.owner(), container));
            } catch (IOException e) {
                LOG.warn("Cannot list the logs of {}: {}", container, e.toString());
                shipped = false;
            }
        }
        return shipped;
    }

    void tryDelete(LogBundle bundle, SortedSet<ContainerId> containers) {
        try {
            delete(bundle, containers);
        } catch (IOException e) {
            LOG.warn("Cannot delete the logs of {}: {}", bundle.application(), e.toString());
        }
    }

    void delete(LogBundle bundle, SortedSet<ContainerId> containers) throws IOException {
        local.delete(bundle.owner(), bundle.application(), containers);
        // Containers that were never launched have records and no folder.
        SortedSet<ContainerId> left = local.containersOf(bundle.owner(), bundle.application());
        forgetContainers(container -> Layout.applicationOf(container).equals(bundle.application())
                && !left.contains(container)
                && !roster.isLive(container));
    }

    void forgetContainers(Predicate<ContainerId> gone) {
        roster.forget(gone);
        outlet.forget(gone);
    }
}
