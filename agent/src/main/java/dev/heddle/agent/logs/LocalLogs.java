package dev.heddle.agent.logs;

import dev.heddle.agent.disk.Layout;
import dev.heddle.agent.files.Account;
import dev.heddle.agent.files.UserFiles;
import dev.heddle.agent.tools.Tool;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ContainerId;

/** The log files on this node. A log is a regular file directly in a container's log folder: never a link or a pipe. */
public final class LocalLogs {
    private static final int MAX_FILES = 100_000;
    private static final int BLOCK = 4096;

    private final List<Path> roots;
    private final UserFiles files;
    private final Cuts cuts;

    public LocalLogs(List<Path> roots, UserFiles files, Cuts cuts) {
        this.cuts = cuts;
        this.roots = roots;
        this.files = files;
    }

    public List<UserFiles.Entry> of(Account owner, ContainerId container) throws IOException {
        List<UserFiles.Entry> logs = new ArrayList<>();
        for (Path root : roots) {
            files.list(owner, Layout.containerLogs(root, container), MAX_FILES).stream()
                    .filter(UserFiles.Entry::isFile)
                    .forEach(logs::add);
        }
        return logs;
    }

    /** Copies up to {@code count} bytes of a log through a small buffer, and returns how many there were. */
    public long copy(Account owner, UserFiles.Entry log, long from, long count, OutputStream out) throws IOException {
        ByteBuffer buffer = ByteBuffer.allocate((int) Math.min(count, 64 << 10));
        long copied = 0;
        try (SeekableByteChannel in = files.open(owner, log.path())) {
            in.position(from);
            while (copied < count
                    && in.read(buffer.clear().limit((int) Math.min(buffer.capacity(), count - copied))) > 0) {
                out.write(buffer.array(), 0, buffer.position());
                copied += buffer.position();
            }
        }
        return copied;
    }

    /** Frees a log's first bytes. The file keeps its length, because its writer keeps its place. */
    void dropStart(UserFiles.Entry log, long bytes) throws IOException {
        long whole = (bytes + BLOCK - 1) / BLOCK * BLOCK;
        cuts.add(containerOf(log));
        Path pinned = pin(log);
        try {
            Tool.run("fallocate", "--punch-hole", "--length", Long.toString(whole), "--", pinned.toString());
        } finally {
            unpin(log, pinned);
        }
    }

    /** How many bytes have been dropped from its start. They read as zeros, so a search finds their end, even if the file has been renamed. */
    public long dropped(Account owner, UserFiles.Entry log) {
        try {
            return cuts.has(containerOf(log)) ? searchDropped(owner, log) : 0;
        } catch (IOException unreadable) {
            return 0;
        }
    }

    private long searchDropped(Account owner, UserFiles.Entry log) throws IOException {
        long low = 0;
        long high = log.bytes() / BLOCK;
        for (long probe = 0; low < high; probe = (low + high) / 2) {
            ByteArrayOutputStream block = new ByteArrayOutputStream();
            copy(owner, log, probe * BLOCK, BLOCK, block);
            if (Arrays.equals(block.toByteArray(), new byte[BLOCK])) {
                low = probe + 1;
            } else {
                high = probe;
            }
        }
        return low * BLOCK;
    }

    private static String containerOf(UserFiles.Entry log) {
        return log.path().getName(log.path().getNameCount() - 2).toString();
    }

    Path pin(UserFiles.Entry log) throws IOException {
        return files.pin(log.path());
    }

    /** A pin would keep the file's space after its writer had rolled it away. */
    void unpin(UserFiles.Entry log, Path pinned) throws IOException {
        if (!pinned.equals(log.path())) {
            files.delete(Account.AGENT, pinned);
        }
    }

    SortedSet<ContainerId> containersOf(Account owner, ApplicationId application) throws IOException {
        SortedSet<ContainerId> containers = new TreeSet<>();
        for (Path root : roots) {
            files.list(owner, Layout.applicationLogs(root, application), Integer.MAX_VALUE).stream()
                    .filter(entry -> entry.isFolder() && entry.name().matches("container_(e\\d+_)?\\d+_\\d+_\\d+_\\d+"))
                    .forEach(entry -> containers.add(ContainerId.fromString(entry.name())));
        }
        return containers;
    }

    /** Deletes those of a container's logs that are still just as they were listed. */
    void deleteUnchanged(Account owner, ContainerId container, List<UserFiles.Entry> logs) throws IOException {
        Set<UserFiles.Entry> now = new HashSet<>(of(owner, container));
        for (UserFiles.Entry log : logs) {
            if (now.contains(log)) {
                files.delete(owner, log.path());
            }
        }
    }

    void delete(Account owner, ContainerId container) throws IOException {
        for (Path root : roots) {
            files.delete(owner, Layout.containerLogs(root, container));
        }
        cuts.remove(container.toString());
    }

    /** Deletes these containers' logs, and the application's folder unless a container has appeared in it since. */
    void delete(Account owner, ApplicationId application, SortedSet<ContainerId> containers) throws IOException {
        for (ContainerId container : containers) {
            delete(owner, container);
        }
        if (containersOf(owner, application).isEmpty()) {
            for (Path root : roots) {
                files.delete(owner, Layout.applicationLogs(root, application));
            }
        }
    }
}
