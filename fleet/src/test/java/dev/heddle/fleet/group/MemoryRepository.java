package dev.heddle.fleet.group;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.heddle.fleet.repository.Repository;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;

/** A repository that can be made to stop whoever uses it. */
final class MemoryRepository implements Repository {
    private final Map<String, byte[]> files = new HashMap<>();

    /** Runs before and after each conditional write. */
    Runnable aroundChange = () -> {};

    Consumer<String> beforeRead = key -> {};

    @Override
    public Optional<Stored> read(String key) {
        beforeRead.accept(key);
        return Optional.ofNullable(files.get(key))
                .map(bytes -> new String(bytes, UTF_8))
                .map(text -> new Stored(text, text));
    }

    @Override
    public void write(String key, String content) {
        files.put(key, content.getBytes(UTF_8));
    }

    @Override
    public boolean replace(String key, String tag, String content) {
        aroundChange.run();
        if (!Objects.equals(tag, read(key).map(Stored::tag).orElse(null))) {
            return false;
        }
        write(key, content);
        aroundChange.run();
        return true;
    }

    @Override
    public void delete(String key) {
        files.remove(key);
    }

    @Override
    public void upload(String key, Path file) {
        try {
            files.put(key, Files.readAllBytes(file));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void download(String key, Path file) {
        try {
            Files.write(file, files.get(key));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
