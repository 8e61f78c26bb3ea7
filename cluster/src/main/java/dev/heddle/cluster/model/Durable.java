package dev.heddle.cluster.model;

import dev.heddle.cluster.id.AttemptKey;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The records that must be stored. Each replaces the earlier one with its id; recovery needs nothing else of the core's. */
public sealed interface Durable {
    /**
     * An application.
     *
     * @param queue the full path of the queue that it is in
     * @param deadlineMillis when its lifetime ends; zero for never
     * @param state {@code ACCEPTED} for as long as it has not ended
     * @param usage what it used in all, once it has ended
     */
    record ApplicationRecord(
            Submission submission,
            String queue,
            int priority,
            long submittedMillis,
            long deadlineMillis,
            ApplicationState state,
            Verdict verdict,
            String diagnostics,
            long endedMillis,
            ResourceSeconds usage)
            implements Durable {
        public ApplicationRecord withTerms(String newQueue, int newPriority, long newDeadlineMillis) {
            return new ApplicationRecord(
                    submission,
                    newQueue,
                    newPriority,
                    submittedMillis,
                    newDeadlineMillis,
                    state,
                    verdict,
                    diagnostics,
                    endedMillis,
                    usage);
        }

        public ApplicationRecord withEnd(ApplicationState end, Verdict newVerdict, String cause, long atMillis) {
            return new ApplicationRecord(
                    submission,
                    queue,
                    priority,
                    submittedMillis,
                    deadlineMillis,
                    end,
                    newVerdict,
                    cause,
                    atMillis,
                    usage);
        }

        public ApplicationRecord withUsage(ResourceSeconds total) {
            return new ApplicationRecord(
                    submission,
                    queue,
                    priority,
                    submittedMillis,
                    deadlineMillis,
                    state,
                    verdict,
                    diagnostics,
                    endedMillis,
                    total);
        }
    }

    /**
     * An attempt.
     *
     * @param master null until it is placed, and for an unmanaged one
     * @param trackingUrl as the master left it when it unregistered
     * @param counts whether its failure counts against the application's limit
     */
    record AttemptRecord(
            AttemptKey id,
            long startedMillis,
            @Nullable ContainerInfo master,
            AttemptState state,
            String trackingUrl,
            String diagnostics,
            int exitStatus,
            boolean counts,
            long endedMillis)
            implements Durable {
        public AttemptRecord withState(AttemptState newState) {
            return new AttemptRecord(
                    id, startedMillis, master, newState, trackingUrl, diagnostics, exitStatus, counts, endedMillis);
        }

        public AttemptRecord withMaster(@Nullable ContainerInfo container) {
            return new AttemptRecord(
                    id, startedMillis, container, state, trackingUrl, diagnostics, exitStatus, counts, endedMillis);
        }

        public AttemptRecord withTrackingUrl(String url) {
            return new AttemptRecord(
                    id, startedMillis, master, state, url, diagnostics, exitStatus, counts, endedMillis);
        }

        public AttemptRecord withEnd(String cause, int status, boolean counted, long atMillis) {
            return new AttemptRecord(id, startedMillis, master, state, trackingUrl, cause, status, counted, atMillis);
        }
    }

    /**
     * What operators have decided about nodes. There is one.
     *
     * @param partitions whether each label is exclusive
     * @param overrides by {@code host}, or by {@code host:port}, which wins
     */
    record NodeSettings(Map<String, Boolean> partitions, Map<String, NodeOverride> overrides) implements Durable {
        public static final NodeSettings NONE = new NodeSettings(Map.of(), Map.of());

        public NodeSettings {
            partitions = Collections.unmodifiableSortedMap(new TreeMap<>(partitions));
            overrides = Collections.unmodifiableSortedMap(new TreeMap<>(overrides));
        }

        /** Walks both maps in their common order, since looking up each of many keys would hold up the writer. */
        public Set<String> hostsChangedSince(NodeSettings earlier) {
            Set<String> keys = new HashSet<>();
            Deque<Map.Entry<String, NodeOverride>> old = new ArrayDeque<>(earlier.overrides.entrySet());
            overrides.forEach((key, override) -> {
                while (!old.isEmpty() && old.element().getKey().compareTo(key) < 0) {
                    keys.add(old.remove().getKey());
                }
                if (old.isEmpty()
                        || !old.element().getKey().equals(key)
                        || !old.remove().getValue().equals(override)) {
                    keys.add(key);
                }
            });
            old.forEach(entry -> keys.add(entry.getKey()));
            return keys.stream()
                    .flatMap(key -> Stream.of(key, key.substring(0, Math.max(0, key.lastIndexOf(':')))))
                    .collect(Collectors.toSet());
        }
    }

    /** The nodes that are in touch, for which the next start waits. There is one. */
    record Census(List<NodeAddress> nodes) implements Durable {
        public static final Census NONE = new Census(List.of());
    }
}
