package dev.heddle.agent.shipping;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.DateTimeException;
import java.time.Instant;
import java.util.regex.Pattern;

/**
 * One line of a log, as a record in Kafka and as a document in the index.
 *
 * @param id the same whenever this line is sent, as is its {@code time}, which chooses its index
 * @param offset of its first byte in its file
 */
public record Line(
        String id,
        Instant time,
        String application,
        String container,
        String user,
        String node,
        String file,
        long offset,
        String message) {
    private static final int VERSION = 1;
    private static final int MAX_RECORD_BYTES = 1 << 20;
    private static final int MAX_NAME_CHARS = 1024;
    private static final Pattern ID = Pattern.compile("[\\w-]{1,200}");
    private static final Instant LATEST = Instant.parse("9999-01-01T00:00:00Z");
    private static final ObjectMapper JSON = new ObjectMapper();

    /** The value of its Kafka record. */
    public byte[] encode() {
        return bytes(fill(JSON.createObjectNode().put("version", VERSION).put("id", id)));
    }

    /** JSON on one line. */
    public byte[] document() {
        return bytes(fill(JSON.createObjectNode()));
    }

    /**
     * Reads the value of a Kafka record, whoever wrote it.
     *
     * @throws IllegalArgumentException with the reason, which quotes nothing of it
     */
    public static Line decode(byte[] value) {
        require(value.length <= MAX_RECORD_BYTES, "it is over " + MAX_RECORD_BYTES + " bytes");
        try {
            JsonNode fields = JSON.readTree(value);
            long version = number(fields, "version");
            require(
                    version == VERSION,
                    "it is of version %d, and this Heddle reads version %d. Run a newer indexer, and rewind its group"
                            .formatted(version, VERSION));
            Line line = new Line(
                    name(fields, "id"),
                    Instant.parse(name(fields, "@timestamp")),
                    name(fields, "application"),
                    name(fields, "container"),
                    name(fields, "user"),
                    name(fields, "node"),
                    name(fields, "file"),
                    number(fields, "offset"),
                    text(fields, "message"));
            require(ID.matcher(line.id()).matches(), "its id is malformed");
            require(!line.time().isBefore(Instant.EPOCH) && line.time().isBefore(LATEST), "its time is out of range");
            return line;
        } catch (IOException e) {
            throw new IllegalArgumentException("it is not JSON", e);
        } catch (DateTimeException e) {
            throw new IllegalArgumentException("its time is malformed", e);
        }
    }

    private ObjectNode fill(ObjectNode fields) {
        return fields.put("@timestamp", time.toString())
                .put("application", application)
                .put("container", container)
                .put("user", user)
                .put("node", node)
                .put("file", file)
                .put("offset", offset)
                .put("message", message);
    }

    private static byte[] bytes(JsonNode fields) {
        try {
            return JSON.writeValueAsBytes(fields);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static String name(JsonNode fields, String field) {
        String name = text(fields, field);
        require(name.length() <= MAX_NAME_CHARS, "its " + field + " is too long");
        return name;
    }

    private static String text(JsonNode fields, String field) {
        require(fields.path(field).isTextual(), "it has no text named " + field);
        return fields.path(field).asText();
    }

    private static long number(JsonNode fields, String field) {
        JsonNode number = fields.path(field);
        require(number.isIntegralNumber() && number.canConvertToLong(), "it has no whole number named " + field);
        return number.asLong();
    }

    private static void require(boolean holds, String problem) {
        if (!holds) {
            throw new IllegalArgumentException(problem);
        }
    }
}
