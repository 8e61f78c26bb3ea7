package dev.heddle.store.history;

import static java.util.Objects.requireNonNull;

import dev.heddle.store.HistoryFormat;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * The rows that the database has yet to take, as numbered files in a folder. Every row passes through it, so an outage, and a
 * restart during one, are nothing special. One thread may add while another takes.
 */
public final class Spool {
    /** Days of a very large cluster's history. */
    public static final long MAX_BYTES = 4L << 30;

    private static final int BLOCK_BYTES = 4_096;
    private static final int BYTES_AT_ONCE = 4 << 20;

    private final Path folder;
    private final long maxBytes;

    /** The disk space of each file, by its number. */
    private final NavigableMap<Long, Long> files = new ConcurrentSkipListMap<>();

    private final AtomicLong bytes = new AtomicLong();
    private long lastNumber;

    public Spool(Path folder, long maxBytes) throws IOException {
        this.folder = folder;
        this.maxBytes = maxBytes;
        try (Stream<Path> found = Files.list(Files.createDirectories(folder))) {
            found.map(file -> file.getFileName().toString())
                    .filter(name -> name.matches("[1-9]\\d{0,17}"))
                    .mapToLong(Long::parseLong)
                    .forEach(number -> note(number, file(number).toFile().length()));
        }
    }

    public void add(List<HistoryFormat.Row> rows) throws IOException {
        if (bytes.get() >= maxBytes) {
            throw new IOException("%s holds its limit of %d MiB".formatted(folder, maxBytes >> 20));
        }
        byte[] bundle = HistoryFormat.bundle(rows);
        Path draft = Files.write(folder.resolve("draft"), bundle);
        Files.move(draft, file(lastNumber + 1), StandardCopyOption.ATOMIC_MOVE);
        note(lastNumber + 1, bundle.length);
    }

    /**
     * Hands over the oldest rows, and deletes them if that returns. Says whether there were any.
     *
     * @param onDamage is told of a file that a crash has left unreadable, which is deleted too
     */
    public boolean take(Consumer<List<HistoryFormat.Row>> write, Consumer<Path> onDamage) throws IOException {
        List<Long> taken = new ArrayList<>();
        List<HistoryFormat.Row> rows = new ArrayList<>();
        long room = BYTES_AT_ONCE;
        for (Map.Entry<Long, Long> entry : files.entrySet()) {
            Path file = file(entry.getKey());
            try {
                rows.addAll(HistoryFormat.unbundle(Files.readAllBytes(file), file.toString()));
            } catch (IllegalArgumentException | NoSuchFileException damaged) {
                onDamage.accept(file);
            }
            taken.add(entry.getKey());
            room -= entry.getValue();
            if (room <= 0) {
                break;
            }
        }
        if (!rows.isEmpty()) {
            write.accept(rows);
        }
        for (long number : taken) {
            Files.deleteIfExists(file(number));
            bytes.addAndGet(-requireNonNull(files.remove(number)));
        }
        return !taken.isEmpty();
    }

    public long bytes() {
        return bytes.get();
    }

    private void note(long number, long length) {
        long space = Math.max(length, BLOCK_BYTES);
        lastNumber = Math.max(lastNumber, number);
        bytes.addAndGet(space);
        files.put(number, space);
    }

    private Path file(long number) {
        return folder.resolve(String.valueOf(number));
    }
}
