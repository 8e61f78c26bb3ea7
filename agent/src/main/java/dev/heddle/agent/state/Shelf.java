package dev.heddle.agent.state;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;

import dev.heddle.yarn.config.ConfigException;
import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.zip.CRC32;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A folder of small records, one a file, each replaced whole or not at all. Records are independent and are read only at
 * start-up, so a database would add nothing but its start-up time and memory. Threads must write different records.
 */
public final class Shelf {
    private static final Logger LOG = LoggerFactory.getLogger(Shelf.class);
    private static final String PARTIAL = ".partial";

    /** Turns a record's fields into a value. Any exception means that the record is damaged. */
    public interface Parser<T> {
        T parse(Fields fields) throws IOException;
    }

    private final Path dir;

    Shelf(Path dir) {
        this.dir = dir;
    }

    public void put(String name, Fields fields) throws IOException {
        String body = fields.format();
        replace(dir.resolve(name), checksumLine(body) + body);
    }

    /** For news that cannot be refused: running work goes on when the data folder is full. */
    public boolean tryPut(String name, Fields fields) {
        try {
            put(name, fields);
            return true;
        } catch (IOException e) {
            LOG.warn(
                    "Cannot store {}, so a restart would forget the latest change: {}",
                    dir.resolve(name),
                    e.toString());
            return false;
        }
    }

    public void remove(String name) {
        try {
            Files.deleteIfExists(dir.resolve(name));
        } catch (IOException e) {
            LOG.warn("Cannot delete {}: {}", dir.resolve(name), e.toString());
        }
    }

    public boolean isEmpty() throws IOException {
        try (DirectoryStream<Path> files = Files.newDirectoryStream(dir)) {
            return !files.iterator().hasNext();
        }
    }

    public <T> Optional<T> read(String name, Parser<T> parser) {
        Path file = dir.resolve(name);
        return Files.exists(file) ? Optional.of(parse(file, parser)) : Optional.empty();
    }

    public <T> List<T> readAll(Parser<T> parser) throws IOException {
        List<T> values = new ArrayList<>();
        try (DirectoryStream<Path> files = Files.newDirectoryStream(dir)) {
            for (Path file : files) {
                if (file.toString().endsWith(PARTIAL)) {
                    Files.delete(file);
                } else {
                    values.add(parse(file, parser));
                }
            }
        }
        return values;
    }

    private static <T> T parse(Path file, Parser<T> parser) {
        try {
            String text = Files.readString(file);
            String body = text.substring(text.indexOf('\n') + 1);
            if (!text.equals(checksumLine(body) + body)) {
                throw new IOException("its checksum is wrong");
            }
            return parser.parse(Fields.parse(body));
        } catch (IOException | RuntimeException e) {
            throw new ConfigException(
                    "%s is damaged (%s). Delete it to start without what it recorded.".formatted(file, e.getMessage()),
                    e);
        }
    }

    /** Writes through a stream, not a channel, which an interrupt would close. */
    static void replace(Path file, String text) throws IOException {
        Path partial = file.resolveSibling(file.getFileName() + PARTIAL);
        try (FileOutputStream out = new FileOutputStream(partial.toFile())) {
            out.write(text.getBytes(UTF_8));
            out.getFD().sync();
        }
        Files.move(partial, file, ATOMIC_MOVE);
    }

    private static String checksumLine(String body) {
        CRC32 checksum = new CRC32();
        checksum.update(body.getBytes(UTF_8));
        return "#crc32 " + Long.toHexString(checksum.getValue()) + "\n";
    }
}
