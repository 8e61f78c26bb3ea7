package dev.heddle.fleet.repository;

import dev.heddle.fleet.FleetException;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A repository in a folder, on this machine or on a shared file system that has locks. */
public record FolderRepository(Path folder) implements Repository {
    /** A file's lock is held by the whole process, so its threads need another. */
    private static final Object THREADS = new Object();

    private interface Access<T> {
        T run(Path file) throws IOException;
    }

    @Override
    public Optional<Stored> read(String key) {
        return access(key, file -> {
            try {
                if (Files.size(file) > MAX_RECORD_BYTES) {
                    throw new IOException("%s is larger than %d bytes".formatted(file, MAX_RECORD_BYTES));
                }
                String content = Files.readString(file);
                return Optional.of(new Stored(content, content));
            } catch (NoSuchFileException absent) {
                return Optional.empty();
            }
        });
    }

    @Override
    public void write(String key, String content) {
        put(key, draft -> Files.writeString(draft, content));
    }

    @Override
    public boolean replace(String key, @Nullable String tag, String content) {
        return access(key, file -> {
            Files.createDirectories(folder);
            synchronized (THREADS) {
                try (FileChannel lock = FileChannel.open(
                        folder.resolve(".lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
                    lock.lock();
                    boolean isUnchanged = read(key).map(Stored::tag).equals(Optional.ofNullable(tag));
                    if (isUnchanged) {
                        WholeFile.write(file, content);
                    }
                    return isUnchanged;
                }
            }
        });
    }

    @Override
    public void delete(String key) {
        access(key, Files::deleteIfExists);
    }

    @Override
    public void upload(String key, Path file) {
        put(key, draft -> Files.copy(file, draft));
    }

    @Override
    public void download(String key, Path file) {
        access(key, stored -> Files.copy(stored, file, StandardCopyOption.REPLACE_EXISTING));
    }

    private void put(String key, WholeFile.Filler filler) {
        access(key, file -> {
            WholeFile.write(file, filler);
            return file;
        });
    }

    private <T> T access(String key, Access<T> access) {
        try {
            return access.run(folder.resolve(key));
        } catch (IOException e) {
            throw new FleetException("The repository %s failed: %s".formatted(folder, FleetException.describe(e)), e);
        }
    }
}
