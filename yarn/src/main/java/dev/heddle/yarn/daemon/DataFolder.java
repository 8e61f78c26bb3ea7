package dev.heddle.yarn.daemon;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;
import static java.util.Objects.requireNonNull;

import dev.heddle.yarn.config.ConfigException;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** A daemon's own folder, which no other daemon can take for as long as this is open. */
public final class DataFolder implements AutoCloseable {
    /** POSIX drops a process's lock when it closes any handle on the file, so a folder held here is never opened again. */
    private static final Set<Path> HELD_HERE = ConcurrentHashMap.newKeySet();

    private static final Set<PosixFilePermission> PRIVATE = PosixFilePermissions.fromString("rwx------");

    private final Path path;
    private final FileChannel lock;

    private DataFolder(Path path, FileChannel lock) {
        this.path = path;
        this.lock = lock;
    }

    /**
     * Makes the folder if need be, closes it to other users, and locks it.
     *
     * @param daemon what messages call its holder, such as "agent"
     * @throws ConfigException if it cannot, or another daemon has it
     */
    public static DataFolder lock(Path folder, String daemon) {
        try {
            // It holds signing keys and users' credentials.
            create(requireNonNull(folder.toAbsolutePath().getParent()));
            create(folder, PosixFilePermissions.asFileAttribute(PRIVATE));
            if (!Files.getPosixFilePermissions(folder).equals(PRIVATE)) {
                // An operator made it, or restored it from a backup.
                Files.setPosixFilePermissions(folder, PRIVATE);
            }
            return tryLock(folder.toRealPath())
                    .orElseThrow(() -> new ConfigException(
                            "Another %s is using the data folder %s. Stop it, or give this one its own heddle.data.dir."
                                    .formatted(daemon, folder)));
        } catch (IOException e) {
            throw unusable(folder, e);
        }
    }

    /** Java before 17.0.14 takes a link to a folder for a file that is in the way (JDK-8294193). */
    private static void create(Path folder, FileAttribute<?>... attributes) throws IOException {
        if (!Files.isDirectory(folder)) {
            Files.createDirectories(folder, attributes);
        }
    }

    public static ConfigException unusable(Path folder, IOException cause) {
        return new ConfigException(
                "The data folder %s cannot be used (%s). Set heddle.data.dir to a folder that this user can write."
                        .formatted(folder, cause),
                cause);
    }

    private static synchronized Optional<DataFolder> tryLock(Path folder) throws IOException {
        if (HELD_HERE.contains(folder)) {
            return Optional.empty();
        }
        FileChannel lock = FileChannel.open(folder.resolve("lock"), CREATE, WRITE);
        if (lock.tryLock() == null) {
            lock.close();
            return Optional.empty();
        }
        HELD_HERE.add(folder);
        return Optional.of(new DataFolder(folder, lock));
    }

    public Path path() {
        return path;
    }

    @Override
    public void close() throws IOException {
        lock.close();
        HELD_HERE.remove(path);
    }
}
