package dev.heddle.agent.logs;

import dev.heddle.agent.disk.Layout;
import dev.heddle.agent.files.Account;
import dev.heddle.agent.files.UserFiles;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.SortedSet;
import java.util.TreeSet;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ContainerId;

/** The log files on this node. A log is a regular file directly in a container's log folder: never a link or a pipe. */
public final class LocalLogs {
    private static final int MAX_FILES = 100_000;

    private final List<Path> roots;
    private final UserFiles files;

    public LocalLogs(List<Path> roots, UserFiles files) {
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

    SortedSet<ContainerId> containersOf(Account owner, ApplicationId application) throws IOException {
        SortedSet<ContainerId> containers = new TreeSet<>();
        for (Path root : roots) {
            files.list(owner, Layout.applicationLogs(root, application), Integer.MAX_VALUE).stream()
                    .filter(entry -> entry.isFolder() && entry.name().matches("container_(e\\d+_)?\\d+_\\d+_\\d+_\\d+"))
                    .forEach(entry -> containers.add(ContainerId.fromString(entry.name())));
        }
        return containers;
    }

    /** Deletes these containers' logs, and the application's folder unless a container has appeared in it since. */
    void delete(Account owner, ApplicationId application, SortedSet<ContainerId> containers) throws IOException {
        for (Path root : roots) {
            for (ContainerId container : containers) {
                files.delete(owner, Layout.containerLogs(root, container));
            }
        }
        if (containersOf(owner, application).isEmpty()) {
            for (Path root : roots) {
                files.delete(owner, Layout.applicationLogs(root, application));
            }
        }
    }
}
