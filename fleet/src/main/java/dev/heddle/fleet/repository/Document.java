package dev.heddle.fleet.repository;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.MapperFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.heddle.fleet.FleetException;

/** How the fleet stores a record: as JSON with the number of its format. A record's components are part of that format. */
public final class Document {
    private static final int FORMAT = 1;
    private static final ObjectMapper MAPPER = JsonMapper.builder()
            .disable(MapperFeature.AUTO_DETECT_IS_GETTERS)
            .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
            .build();

    private Document() {}

    public static String write(Record content) {
        ObjectNode fields = MAPPER.valueToTree(content);
        return MAPPER.createObjectNode().put("format", FORMAT).setAll(fields) + "\n";
    }

    /** Reads a document, which messages call by this name. */
    public static <T extends Record> T read(String text, Class<T> type, String name) {
        try {
            JsonNode tree = MAPPER.readTree(text);
            int format = tree.path("format").asInt();
            if (format > FORMAT) {
                throw new FleetException("%s has format %d, and this Heddle reads only up to %d. Use a newer Heddle."
                        .formatted(name, format, FORMAT));
            }
            if (format < 1) {
                throw new FleetException(name + " is damaged, or was not written by heddle fleet.");
            }
            return MAPPER.treeToValue(tree, type);
        } catch (JsonProcessingException e) {
            // The parser's message would quote the text, which may be a secret.
            throw new FleetException(name + " is damaged, or was not written by heddle fleet.");
        }
    }
}
