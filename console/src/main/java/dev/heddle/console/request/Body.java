package dev.heddle.console.request;

import com.fasterxml.jackson.core.JacksonException;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.dataformat.xml.XmlMapper;
import dev.heddle.api.Json;
import io.javalin.http.Context;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.StreamSupport;

/** Part of a request's body, which may have come as JSON or as XML. In both, a list of one may stand without its brackets. */
public record Body(JsonNode node) {
    private static final XmlMapper XML = new XmlMapper();
    private static final int MAX_BYTES = 32 << 20;
    private static final int LARGE_BYTES = 256 << 10;
    private static final int MAX_PARTS = 500_000;

    public static Body of(Context request) throws IOException {
        byte[] bytes = bytesOf(request);
        boolean xml = Objects.toString(request.contentType(), "").contains("/xml");
        ObjectMapper format = xml ? XML : Json.MAPPER;
        try (JsonParser parts = format.createParser(bytes)) {
            // Three bytes can become an object thirty times that size.
            for (int count = 0; parts.nextToken() != null; count++) {
                if (count == MAX_PARTS) {
                    throw Parameters.wrong("The body has over %d names and values, which is the limit. Send fewer."
                            .formatted(MAX_PARTS));
                }
            }
            return new Body(format.readTree(bytes));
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

    private static byte[] bytesOf(Context request) throws IOException {
        if (request.req().getContentLengthLong() <= MAX_BYTES) {
            InputStream body = request.bodyInputStream();
            byte[] start = body.readNBytes(LARGE_BYTES);
            if (start.length < LARGE_BYTES) {
                return start;
            }
            Doorman.visit(request).admitLargeBody();
            byte[] rest = body.readNBytes(MAX_BYTES - LARGE_BYTES);
            if (body.read() < 0) {
                return ByteBuffer.allocate(start.length + rest.length)
                        .put(start)
                        .put(rest)
                        .array();
            }
        }
        throw Parameters.wrong("The body is over the limit of %d MiB.".formatted(MAX_BYTES >> 20));
    }

    public Body at(String name) {
        return new Body(node.path(name));
    }

    public boolean has(String name) {
        return node.hasNonNull(name);
    }

    public String text() {
        return node.isValueNode() && !node.isNull() ? node.asText() : "";
    }

    public String text(String name) {
        return at(name).text();
    }

    public List<Body> list(String name) {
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

    /** Refuses an empty one. */
    public List<Body> requiredList(String name) {
        List<Body> items = list(name);
        if (items.isEmpty()) {
            throw Parameters.wrong(name + " is missing");
        }
        return items;
    }

    public List<String> texts(String name) {
        return list(name).stream().map(Body::text).toList();
    }

    /** A map, as JAXB writes one. */
    public <T> Map<String, T> entries(String name, Function<Body, T> value) {
        if (!at(name).has("entry") && !node.path(name).isEmpty()) {
            throw Parameters.wrong("%s must be a list named entry, each with a key and a value".formatted(name));
        }
        Map<String, T> entries = new LinkedHashMap<>();
        at(name).list("entry")
                .forEach(entry -> entries.put(entry.values().required("key"), value.apply(entry.at("value"))));
        return entries;
    }

    /** Its plain fields, to be checked as a query's are. */
    public Parameters values() {
        Map<String, List<String>> values = new HashMap<>();
        node.properties().forEach(field -> values.put(field.getKey(), texts(field.getKey())));
        return new Parameters(values);
    }
}
