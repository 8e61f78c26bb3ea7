package dev.heddle.agent.state;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.heddle.yarn.config.ConfigException;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** The agent's data folder: private, because it holds keys and tokens, and locked until it is closed. */
public final class StateFolder implements AutoCloseable {
    private static final int FORMAT = 3;

    /** Closing any channel on a file drops the process's lock on it, so a second agent in this JVM must not open one. */
    private static final Set<Path> OPEN = ConcurrentHashMap.newKeySet();

    private final Path dir;
    private final FileChannel lock;

    private StateFolder(Path dir, FileChannel lock) {
        this.dir = dir;
        this.lock = lock;
    }

    /**
     * Creates the folder if need be, and locks it.
     *
     * @throws ConfigException if the folder cannot be written, is in use, or is of a newer format
     */
    public static StateFolder open(Path path) {
        try {
            StateFolder folder = lock(Files.createDirectories(path).toRealPath());
            try {
                folder.checkFormat();
                Files.setPosixFilePermissions(path, PosixFilePermissions.fromString("rwx------"));
                return folder;
            } catch (IOException | RuntimeException e) {
                folder.close();
                throw e;
            }
        } catch (IOException e) {
            throw new ConfigException(
                    "The agent cannot use its data folder %s (%s). Set heddle.data.dir to a folder that it may write."
                            .formatted(path, e),
                    e);
        }
    }

    private static StateFolder lock(Path dir) throws IOException {
        if (!OPEN.add(dir)) {
            throw inUse(dir);
        }
        try {
            FileChannel lock = FileChannel.open(dir.resolve("lock"), CREATE, WRITE);
            if (lock.tryLock() == null) {
                lock.close();
                throw inUse(dir);
            }
            return new StateFolder(dir, lock);
        } catch (IOException | RuntimeException e) {
            OPEN.remove(dir);
            throw e;
        }
    }

    private static ConfigException inUse(Path dir) {
        return new ConfigException(
                "Another agent is using the data folder %s. Stop it, or give this one its own heddle.data.dir."
                        .formatted(dir));
    }

    private void checkFormat() throws IOException {
        Path file = dir.resolve("format");
        if (Files.notExists(file)) {
            Shelf.replace(file, FORMAT + "\n");
        }
        String found = Files.readString(file).strip();
        if (!found.matches("[1-9]\\d{0,8}")) {
            throw new ConfigException("%s is damaged: it should hold a format number. Move %s away to start afresh."
                    .formatted(file, dir));
        }
        if (Integer.parseInt(found) > FORMAT) {
            throw new ConfigException(
                    "%s is of format %s, and this agent reads format %d. Run the newer Heddle, or move the folder away to start afresh."
                            .formatted(dir, found, FORMAT));
        }
        if (Integer.parseInt(found) < FORMAT) {
            // Each format has only added shelves and fields, which an older agent would pass over.
            Shelf.replace(file, FORMAT + "\n");
        }
    }

    public Shelf shelf(String name) throws IOException {
        return new Shelf(subfolder(name));
    }

    public Path subfolder(String name) throws IOException {
        return Files.createDirectories(dir.resolve(name));
    }

    @Override
    public void close() throws IOException {
        lock.close();
        OPEN.remove(dir);
    }
}
