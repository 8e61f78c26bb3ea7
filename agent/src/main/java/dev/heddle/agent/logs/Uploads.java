package dev.heddle.agent.logs;

import static java.util.stream.Collectors.toSet;

import dev.heddle.agent.files.FreshTokens;
import dev.heddle.agent.files.UserFiles;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.NodeId;

/** Chooses the files of each upload. One thread at a time may call it for an application. */
final class Uploads {
    private final LogConfig.Uploading config;
    private final Configuration hadoop;
    private final LocalLogs local;
    private final Roster roster;
    private final Outlet outlet;
    private final FreshTokens tokens;
    private final Supplier<NodeId> node;
    private final Throttle throttle;

    Uploads(LogConfig.Uploading config, Configuration hadoop, LogKeeper.Parts parts, Supplier<NodeId> node) {
        this.config = config;
        this.hadoop = hadoop;
        local = parts.local();
        roster = parts.roster();
        outlet = parts.outlet();
        tokens = parts.tokens();
        this.node = node;
        throttle = new Throttle(config.bytesPerSecond());
    }

    boolean rolls(LogBundle bundle) {
        return config.rollInterval().isPresent() && bundle.wishes().rolls();
    }

    RolledLogs rolled(LogBundle bundle, ContainerId container) {
        return new RolledLogs(hadoop, node.get(), bundle, tokens, container);
    }

    /** Uploads what is left of an application that has ended. */
    void finish(LogBundle bundle, SortedSet<ContainerId> containers) throws IOException, InterruptedException {
        SortedMap<ContainerId, List<UserFiles.Entry>> chosen = new TreeMap<>();
        for (ContainerId container : containers) {
            if (roster.isKept(container)) {
                chosen.put(container, only(local.of(bundle.owner(), container), wanted(bundle, false)));
            }
        }
        upload(bundle, chosen);
    }

    /** Moves what is complete of a running application's logs off the node. */
    void roll(LogBundle bundle) throws IOException, InterruptedException {
        SortedSet<ContainerId> containers = local.containersOf(bundle.owner(), bundle.application());
        // Noted before any folder is listed, so that the logs of these are complete.
        Set<ContainerId> ended = containers.stream()
                .filter(container -> !roster.isLive(container))
                .collect(toSet());
        SortedMap<ContainerId, List<UserFiles.Entry>> chosen = new TreeMap<>();
        for (ContainerId container : containers) {
            if (roster.isKept(container)) {
                chosen.put(
                        container,
                        only(local.of(bundle.owner(), container), wanted(bundle, !ended.contains(container))));
            }
        }
        OpenLogs open = new OpenLogs(bundle.application());
        chosen.replaceAll((container, logs) -> only(logs, log -> !open.has(log) && isShipped(bundle, container, log)));
        chosen.values().removeIf(List::isEmpty);
        upload(bundle, chosen);
        for (Map.Entry<ContainerId, List<UserFiles.Entry>> uploaded : chosen.entrySet()) {
            // One that has changed or been renamed meanwhile stays, and goes up again: better twice than not at all.
            local.deleteUnchanged(bundle.owner(), uploaded.getKey(), uploaded.getValue());
        }
        for (ContainerId container : ended) {
            if (local.of(bundle.owner(), container).isEmpty()) {
                local.delete(bundle.owner(), container);
                roster.forget(container::equals);
                outlet.forget(container::equals);
            }
        }
    }

    private boolean isShipped(LogBundle bundle, ContainerId container, UserFiles.Entry log) {
        return !bundle.wishes().ship() || outlet.hasTaken(bundle.owner(), container, List.of(log));
    }

    private Predicate<UserFiles.Entry> wanted(LogBundle bundle, boolean isLive) {
        LogWishes wishes = bundle.wishes();
        return log -> (rolls(bundle) && wishes.rolled().has(log.name()))
                || (!isLive && wishes.atEnd().has(log.name()));
    }

    private static List<UserFiles.Entry> only(List<UserFiles.Entry> logs, Predicate<UserFiles.Entry> wanted) {
        return logs.stream().filter(wanted).toList();
    }

    private void upload(LogBundle bundle, SortedMap<ContainerId, List<UserFiles.Entry>> logs)
            throws IOException, InterruptedException {
        if (!logs.isEmpty()) {
            Uploader uploader = new Uploader(hadoop, local, throttle, node.get(), bundle, tokens);
            if (rolls(bundle)) {
                uploader.uploadPart(logs, config.maxParts());
            } else {
                uploader.upload(logs);
            }
        }
    }
}
