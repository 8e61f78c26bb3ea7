package dev.heddle.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.heddle.scheduler.resource.ResourceTypes;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.api.transaction.CuratorOp;
import org.apache.zookeeper.KeeperException;
import org.jspecify.annotations.Nullable;

/**
 * A store that a pair of managers shares. It is a log: each commit is one entry, and now and then an entry that holds
 * everything replaces those before it. A node for each record would be the obvious layout, but then a record or a commit
 * over ZooKeeper's 1 MB could not be written at once, and a takeover would read tens of thousands of nodes.
 *
 * <p>Every write is a transaction with a check that the writer's election node still exists. That is the fence: ZooKeeper
 * deletes the node before it lets another manager lead.
 */
public final class ZooKeeperStore implements Store {
    static final int PART_BYTES = 512 * 1024;

    /** The log is compacted when this many parts, or this much more than its last full entry, follow that entry. */
    static final int MAX_TAIL_PARTS = 1_000;

    private static final long MAX_TAIL_BYTES = 16 << 20;
    private static final String MARK = "heddle-store ";
    private static final String DISCARD = "delete that node and all below it";
    private static final int DELETES_AT_ONCE = 200;

    /**
     * One child of the root: an entry, or a piece of a large one. It is named after its number.
     *
     * @param entry the number of its entry's first part
     * @param follows the entry that this one builds on, or zero if it holds everything
     */
    private record Part(long entry, int count, long follows, ByteBuffer bytes) {
        byte[] encode() {
            return new Encoder()
                    .number(entry)
                    .number(count)
                    .number(follows)
                    .bytes(bytes)
                    .finish();
        }

        static Part decode(byte[] data) {
            Decoder in = new Decoder(data);
            return new Part(in.number(), in.integer(), in.number(), in.bytes());
        }
    }

    /** A row to put, or with no name a group to delete. */
    private record Edit(String group, String name, ByteBuffer body) {}

    private final CuratorFramework zooKeeper;
    private final String root;
    private final String fence;
    private final Format format;
    private boolean hasOlderMark;
    private long nextPart = 1;
    private long lastEntry;
    private long fullBytes;
    private long tailBytes;
    private int tailParts;

    /**
     * Touches nothing yet.
     *
     * @param fence the path of this manager's node in the election
     */
    public ZooKeeperStore(CuratorFramework zooKeeper, String root, String fence, ResourceTypes types) {
        this.zooKeeper = zooKeeper;
        this.root = root;
        this.fence = fence;
        this.format = new Format(types);
    }

    @Override
    public Snapshot load() {
        return call(() -> {
            // The server that this manager talks to may be behind the one that the last leader wrote through.
            CompletableFuture<Integer> synced = new CompletableFuture<>();
            zooKeeper
                    .getZookeeperClient()
                    .getZooKeeper()
                    .sync("/", (code, path, context) -> synced.complete(code), null);
            if (synced.get() != KeeperException.Code.OK.intValue()) {
                throw KeeperException.create(KeeperException.Code.get(synced.get()));
            }
            if (zooKeeper.checkExists().forPath(root) == null) {
                zooKeeper.create().creatingParentsIfNeeded().forPath(root, (MARK + Format.VERSION).getBytes(UTF_8));
            }
            verify(zooKeeper.getData().forPath(root));
            NavigableMap<Long, Part> parts = readParts();
            nextPart = parts.isEmpty() ? 1 : parts.lastKey() + 1;
            return new Snapshot(replay(parts).stream()
                    .map(row -> format.decode(row.body().array()))
                    .toList());
        });
    }

    private void verify(byte @Nullable [] mark) {
        String text = mark == null ? "" : new String(mark, UTF_8);
        if (!text.matches(MARK + "\\d{1,9}")) {
            throw new IllegalArgumentException("it is not Heddle's");
        }
        int version = Integer.parseInt(text.substring(MARK.length()));
        if (version > Format.VERSION) {
            throw StoreException.newer(place(), version, DISCARD);
        }
        hasOlderMark = version < Format.VERSION;
    }

    @Override
    public void commit(List<? extends Change> changes) {
        List<Edit> edits = changes.stream().map(this::edit).toList();
        call(() -> {
            if (hasOlderMark) {
                // Each format has only added kinds of record and last fields, so an older store needs only the number.
                fenced(List.of(
                        zooKeeper.transactionOp().setData().forPath(root, (MARK + Format.VERSION).getBytes(UTF_8))));
                hasOlderMark = false;
            }
            if (tailParts >= MAX_TAIL_PARTS || tailBytes >= fullBytes + MAX_TAIL_BYTES) {
                compact();
            }
            append(edits, lastEntry);
            return lastEntry;
        });
    }

    private Edit edit(Change change) {
        if (change instanceof Change.Put put) {
            Format.Row row = format.encode(put);
            return new Edit(row.group(), row.name(), row.body());
        }
        return new Edit(Format.groupOf(change), "", ByteBuffer.allocate(0));
    }

    /** A number is never used twice, since a write that seemed to fail may have landed. */
    private void append(List<Edit> edits, long follows) throws Exception {
        Encoder out = new Encoder();
        byte[] bytes = out.list(
                        edits, edit -> out.text(edit.group()).text(edit.name()).bytes(edit.body()))
                .finish();
        int count = (bytes.length + PART_BYTES - 1) / PART_BYTES;
        long entry = nextPart;
        nextPart += count;
        for (int index = 0; index < count; index++) {
            int start = index * PART_BYTES;
            Part part = new Part(
                    entry, count, follows, ByteBuffer.wrap(bytes, start, Math.min(PART_BYTES, bytes.length - start)));
            fenced(List.of(zooKeeper.transactionOp().create().forPath(path(entry + index), part.encode())));
        }
        note(entry, count, follows, bytes.length);
    }

    private void note(long entry, int parts, long follows, int bytes) {
        lastEntry = entry;
        fullBytes = follows == 0 ? bytes : fullBytes;
        tailBytes = follows == 0 ? 0 : tailBytes + bytes;
        tailParts = follows == 0 ? 0 : tailParts + parts;
    }

    /** Reads the log back, so that the manager need not keep a second copy of everything in memory. */
    private void compact() throws Exception {
        NavigableMap<Long, Part> old = readParts();
        append(replay(old), 0);
        List<CuratorOp> deletes = new ArrayList<>();
        for (long number : old.keySet()) {
            deletes.add(zooKeeper.transactionOp().delete().forPath(path(number)));
        }
        for (int start = 0; start < deletes.size(); start += DELETES_AT_ONCE) {
            fenced(deletes.subList(start, Math.min(deletes.size(), start + DELETES_AT_ONCE)));
        }
    }

    private void fenced(List<CuratorOp> writes) throws Exception {
        List<CuratorOp> operations =
                new ArrayList<>(List.of(zooKeeper.transactionOp().check().forPath(fence)));
        operations.addAll(writes);
        zooKeeper.transaction().forOperations(operations);
    }

    /** Asks for all of them before it waits for the first. */
    private NavigableMap<Long, Part> readParts() throws Exception {
        Map<Long, CompletableFuture<byte[]>> asked = new HashMap<>();
        for (String name : zooKeeper.getChildren().forPath(root)) {
            if (!name.matches("\\d{18}")) {
                throw new IllegalArgumentException("it holds the stray node " + name);
            }
            CompletableFuture<byte[]> reply = new CompletableFuture<>();
            asked.put(Long.valueOf(name), reply);
            zooKeeper
                    .getZookeeperClient()
                    .getZooKeeper()
                    .getData(
                            root + "/" + name,
                            false,
                            (code, path, context, data, stat) -> {
                                if (code == KeeperException.Code.OK.intValue()) {
                                    reply.complete(data == null ? new byte[0] : data);
                                } else {
                                    reply.completeExceptionally(
                                            KeeperException.create(KeeperException.Code.get(code), path));
                                }
                            },
                            null);
        }
        NavigableMap<Long, Part> parts = new TreeMap<>();
        for (Map.Entry<Long, CompletableFuture<byte[]>> reply : asked.entrySet()) {
            parts.put(reply.getKey(), Part.decode(reply.getValue().get()));
        }
        return parts;
    }

    /**
     * Follows the chain back from the last whole entry, and plays it forward. What is not on the chain was never
     * acknowledged, or is left over from a compaction.
     */
    private List<Edit> replay(NavigableMap<Long, Part> parts) {
        Deque<Part> chain = new ArrayDeque<>();
        long entry = parts.descendingMap().values().stream()
                .mapToLong(Part::entry)
                .filter(first -> isWhole(parts, first))
                .findFirst()
                .orElse(0);
        for (; entry != 0; entry = chain.getFirst().follows()) {
            if (!isWhole(parts, entry)) {
                throw new IllegalArgumentException("its entry " + entry + " is missing");
            }
            chain.addFirst(requireNonNull(parts.get(entry)));
        }
        Map<String, Map<String, Edit>> rows = new HashMap<>();
        for (Part first : chain) {
            ByteArrayOutputStream bytes = new ByteArrayOutputStream();
            parts.subMap(first.entry(), first.entry() + first.count())
                    .values()
                    .forEach(part -> bytes.writeBytes(part.bytes().array()));
            Decoder in = new Decoder(bytes.toByteArray());
            for (Edit edit : in.list(() -> new Edit(in.text(), in.text(), in.bytes()))) {
                if (edit.name().isEmpty()) {
                    rows.remove(edit.group());
                } else {
                    rows.computeIfAbsent(edit.group(), group -> new HashMap<>()).put(edit.name(), edit);
                }
            }
            note(first.entry(), first.count(), first.follows(), bytes.size());
        }
        return rows.values().stream().flatMap(named -> named.values().stream()).toList();
    }

    private static boolean isWhole(NavigableMap<Long, Part> parts, long entry) {
        Part first = parts.get(entry);
        return first != null
                && parts.subMap(entry, entry + first.count()).values().stream()
                                .filter(part -> part.entry() == entry)
                                .count()
                        == first.count();
    }

    private <T> T call(Callable<T> work) {
        try {
            return work.call();
        } catch (StoreException e) {
            throw e;
        } catch (IllegalArgumentException e) {
            throw StoreException.damaged(place(), String.valueOf(e.getMessage()), DISCARD, e);
        } catch (KeeperException.NoAuthException e) {
            throw new StoreException(
                    "This manager may not use the store %s. Check hadoop.zk.auth against the node's access list."
                            .formatted(place()),
                    e);
        } catch (Exception e) {
            if (e instanceof InterruptedException) {
                Thread.currentThread().interrupt();
            }
            throw new StoreException.Unreachable(
                    "The store %s cannot be used: %s. ZooKeeper is down, or this manager no longer leads."
                            .formatted(place(), e.getMessage()),
                    e);
        }
    }

    private String path(long part) {
        return String.format(Locale.ROOT, "%s/%018d", root, part);
    }

    private String place() {
        return root + " in ZooKeeper at " + zooKeeper.getZookeeperClient().getCurrentConnectionString();
    }

    /** The connection is the election's. */
    @Override
    public void close() {}
}
