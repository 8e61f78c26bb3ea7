package dev.heddle.agent.shipping;

import static java.util.stream.Collectors.toSet;

import dev.heddle.agent.disk.Layout;
import dev.heddle.agent.files.Account;
import dev.heddle.agent.files.UserFiles;
import dev.heddle.agent.logs.LocalLogs;
import dev.heddle.agent.logs.Throttle;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Goes round the containers whose logs are shipped, and takes a bounded amount from each, so that none waits for another's
 * backlog. The logs themselves are the only queue. One thread makes the rounds; any may call the rest.
 */
final class Courier {
    private static final Logger LOG = LoggerFactory.getLogger(Courier.class);
    private static final int MAX_BYTES_A_VISIT = 1 << 20;

    private static final class Followed {
        final Account owner;
        boolean warned;

        Followed(Account owner) {
            this.owner = owner;
        }
    }

    private final LocalLogs local;
    private final Predicate<ContainerId> isLive;
    private final Ledger ledger;
    private final Throttle throttle;
    private final Supplier<NodeId> node;
    private final Map<ContainerId, Followed> followed = new ConcurrentHashMap<>();

    Courier(LocalLogs local, Predicate<ContainerId> isLive, Ledger ledger, Throttle throttle, Supplier<NodeId> node) {
        this.local = local;
        this.isLive = isLive;
        this.ledger = ledger;
        this.throttle = throttle;
        this.node = node;
    }

    void follow(Account owner, ContainerId container) {
        followed.putIfAbsent(container, new Followed(owner));
    }

    boolean isIdle() {
        return followed.isEmpty();
    }

    boolean hasTaken(ContainerId container, List<UserFiles.Entry> logs) {
        Map<String, Cursor> cursors = ledger.of(container);
        return logs.stream().allMatch(log -> isTaken(log, cursors));
    }

    void forget(Predicate<ContainerId> gone) {
        followed.keySet().removeIf(gone);
        ledger.forget(gone);
    }

    /**
     * Returns whether it delivered anything and left more.
     *
     * @throws IOException if the sink fails. What it was given is then sent again, unchanged, in the next round
     */
    boolean round(Sink sink, Instant now) throws IOException {
        Map<ContainerId, List<String>> sent = new HashMap<>();
        boolean more = false;
        for (Map.Entry<ContainerId, Followed> each : followed.entrySet()) {
            ContainerId container = each.getKey();
            Map<UserFiles.Entry, Batch> batches = visit(container, each.getValue(), now);
            for (Map.Entry<UserFiles.Entry, Batch> batch : batches.entrySet()) {
                send(sink, container, each.getValue().owner, batch.getValue());
                more |= batch.getKey().bytes() - batch.getValue().cursor().end() > Piece.MAX_BYTES;
            }
            more |= batches.values().stream().mapToLong(Batch::bytes).sum() >= MAX_BYTES_A_VISIT;
            if (!batches.isEmpty()) {
                sent.put(container, batches.keySet().stream().map(Cursor::keyOf).toList());
            }
        }
        if (!sent.isEmpty()) {
            sink.flush();
            sent.forEach(ledger::acknowledge);
        }
        return more;
    }

    /** Returns the batches that have lines, once their cursors are stored. */
    private Map<UserFiles.Entry, Batch> visit(ContainerId container, Followed of, Instant now) {
        boolean hasEnded = !isLive.test(container);
        try {
            List<UserFiles.Entry> logs = local.of(of.owner, container);
            Map<String, Cursor> cursors = new HashMap<>(ledger.of(container));
            Map<UserFiles.Entry, Batch> batches = read(of, logs, cursors, hasEnded, now);
            Set<String> listed = logs.stream().map(Cursor::keyOf).collect(toSet());
            if (!batches.isEmpty() || !listed.containsAll(cursors.keySet())) {
                // Rotation may have hidden a file from the listing, or put another under its name before it was read.
                Map<Path, String> again = new HashMap<>();
                local.of(of.owner, container).forEach(log -> again.put(log.path(), Cursor.keyOf(log)));
                batches.keySet().removeIf(log -> !Cursor.keyOf(log).equals(again.get(log.path())));
                cursors.keySet().removeIf(key -> !listed.contains(key) && !again.containsValue(key));
            }
            batches.forEach((log, batch) -> cursors.put(Cursor.keyOf(log), batch.cursor()));
            ledger.store(container, cursors, followed::containsKey);
            if (hasEnded && hasTaken(container, logs)) {
                followed.remove(container);
            }
            batches.values().removeIf(batch -> batch.pieces().isEmpty());
            return batches;
        } catch (IOException e) {
            warnOnce(of, container, e);
            return Map.of();
        }
    }

    /** The longest still come first, so that a rotated file is read before it is rotated away. */
    private Map<UserFiles.Entry, Batch> read(
            Followed of, List<UserFiles.Entry> logs, Map<String, Cursor> cursors, boolean hasEnded, Instant now) {
        Map<UserFiles.Entry, Batch> batches = new LinkedHashMap<>();
        Set<String> seen = new HashSet<>();
        long bytes = 0;
        for (UserFiles.Entry log : logs.stream()
                .sorted(Comparator.comparing(UserFiles.Entry::modified))
                .toList()) {
            // A file with two names is sent once.
            if (bytes < MAX_BYTES_A_VISIT && seen.add(Cursor.keyOf(log)) && !isTaken(log, cursors)) {
                try {
                    Cursor cursor = cursors.getOrDefault(Cursor.keyOf(log), Cursor.atStartOf(log));
                    Batch batch = Batch.read(local, of.owner, log, cursor, hasEnded, now);
                    batches.put(log, batch);
                    bytes += batch.bytes();
                } catch (NoSuchFileException renamed) {
                    // The next round finds it.
                } catch (IOException e) {
                    warnOnce(of, log.path(), e);
                }
            }
        }
        return batches;
    }

    private static boolean isTaken(UserFiles.Entry log, Map<String, Cursor> cursors) {
        Cursor cursor = cursors.get(Cursor.keyOf(log));
        return cursor == null ? log.bytes() == 0 : cursor.covers(log);
    }

    private void send(Sink sink, ContainerId container, Account owner, Batch batch) throws IOException {
        throttle.pass(batch.bytes());
        Cursor cursor = batch.cursor();
        String application = Layout.applicationOf(container).toString();
        String name = container.toString();
        String here = node.get().toString();
        for (Piece piece : batch.pieces()) {
            long offset = batch.base() + piece.start();
            String id = name + "-" + cursor.stream() + "-" + offset;
            sink.send(new Line(
                    id, cursor.time(), application, name, owner.name(), here, cursor.name(), offset, piece.text()));
        }
    }

    private static void warnOnce(Followed of, Object what, IOException cause) {
        if (!of.warned) {
            of.warned = true;
            LOG.warn("Cannot ship the lines of {}, and will keep trying: {}", what, cause.toString());
        }
    }
}
