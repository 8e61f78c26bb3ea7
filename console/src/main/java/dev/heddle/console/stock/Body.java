package dev.heddle.console.stock;

import com.fasterxml.jackson.core.JacksonException;
import com.fasterxml.jackson.databind.JsonNode;
import dev.heddle.api.Json;
import dev.heddle.console.request.Parameters;
import io.javalin.http.Context;
import java.io.IOException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.StreamSupport;

/** Part of a request's body, which may have come as JSON or as XML. In both, a list of one may stand without its brackets. */
record Body(JsonNode node) {
    private static final int MAX_BYTES = 32 << 20;

    static Body of(Context request) throws IOException {
        boolean isAnnouncedTooLarge = request.req().getContentLengthLong() > MAX_BYTES;
        byte[] bytes =
                isAnnouncedTooLarge ? new byte[0] : request.bodyInputStream().readNBytes(MAX_BYTES + 1);
        boolean xml = Objects.toString(request.contentType(), "").contains("/xml");
        if (isAnnouncedTooLarge || bytes.length > MAX_BYTES) {
            throw Parameters.wrong("The body is over the limit of %d MiB.".formatted(MAX_BYTES >> 20));
        }
        try {
            return new Body((xml ? Doc.XML : Json.MAPPER).readTree(bytes));
        } catch (IOException e) {
            // Its message would quote the body, which may hold secrets.
            throw Parameters.wrong("The body is not well-formed %s%s. Mend it, or its Content-Type."
                    .formatted(
                            xml ? "XML" : "JSON",
                            e instanceof JacksonException syntax && syntax.getLocation() != null
                                    ? ", at line " + syntax.getLocation().getLineNr()
                                    : ""));
        }
    }

    Body at(String name) {
        return new Body(node.path(name));
    }

    boolean has(String name) {
        return node.hasNonNull(name);
    }

    String text() {
        return node.isValueNode() && !node.isNull() ? node.asText() : "";
    }

    String text(String name) {
        return at(name).text();
    }

    List<Body> list(String name) {
        if (node.isArray() || !text().isBlank()) {
            throw Parameters.wrong("Here a list must stand in an object, under the name " + name);
        }
        JsonNode value = node.path(name);
        return !has(name)
                ? List.of()
                : value.isArray()
                        ? StreamSupport.stream(value.spliterator(), false)
                                .map(Body::new)
                                .toList()
                        : List.of(new Body(value));
    }

    List<String> texts(String name) {
        return list(name).stream().map(Body::text).toList();
    }

    /** A map, as JAXB writes one. */
    <T> Map<String, T> entries(String name, Function<Body, T> value) {
        if (!at(name).has("entry") && !node.path(name).isEmpty()) {
            throw Parameters.wrong("%s must be a list named entry, each with a key and a value".formatted(name));
        }
        Map<String, T> entries = new LinkedHashMap<>();
        at(name).list("entry")
                .forEach(entry -> entries.put(entry.values().required("key"), value.apply(entry.at("value"))));
        return entries;
    }

    /** Its plain fields, to be checked as a query's are. */
    Parameters values() {
        Map<String, List<String>> values = new HashMap<>();
        node.properties().forEach(field -> values.put(field.getKey(), texts(field.getKey())));
        return new Parameters(values);
    }
}
