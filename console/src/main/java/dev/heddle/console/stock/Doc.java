package dev.heddle.console.stock;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.databind.JsonSerializable;
import com.fasterxml.jackson.databind.SerializerProvider;
import com.fasterxml.jackson.databind.jsontype.TypeSerializer;
import com.fasterxml.jackson.dataformat.xml.XmlMapper;
import com.fasterxml.jackson.dataformat.xml.ser.ToXmlGenerator;
import dev.heddle.api.Json;
import dev.heddle.console.request.Doorman;
import io.javalin.http.Context;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Collection;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Part of a reply, which is written as JSON or as XML. As in stock, a null and an empty list are left out. */
final class Doc extends JsonSerializable.Base {
    private static final XmlMapper XML = XmlMapper.builder()
            .enable(ToXmlGenerator.Feature.WRITE_XML_DECLARATION)
            .enable(ToXmlGenerator.Feature.AUTO_DETECT_XSI_TYPE)
            .build();

    /** XML has no way at all to spell these. */
    private static final Pattern NOT_XML =
            Pattern.compile("[^\\t\\n\\r\\x20-\\x{D7FF}\\x{E000}-\\x{FFFD}\\x{10000}-\\x{10FFFF}]");

    private final Map<String, Object> fields = new LinkedHashMap<>();
    private @Nullable String subtype;

    static Doc of(String name, @Nullable Object value) {
        return new Doc().with(name, value);
    }

    /** One of several shapes that may stand in its place. */
    static Doc ofType(String subtype) {
        Doc doc = new Doc();
        doc.subtype = subtype;
        return doc;
    }

    /** A map, as JAXB writes one. */
    static Doc entries(Map<?, ?> map) {
        return Doc.of(
                "entry",
                map.entrySet().stream()
                        .map(each -> Doc.of("key", each.getKey()).with("value", each.getValue()))
                        .toList());
    }

    /** A stream is read only as it is written, so a long list is never held whole. It is there even if it is empty. */
    Doc with(String name, @Nullable Object value) {
        if (value != null && !(value instanceof Collection<?> items && items.isEmpty())) {
            fields.put(name, value);
        }
        return this;
    }

    Doc without(Collection<String> names) {
        fields.keySet().removeAll(names);
        return this;
    }

    /** As the reply, under its name in both formats. */
    void send(Context request, String name) {
        send(request, name, Doc.of(name, this));
    }

    /** The same for the replies whose JSON has no such wrapper. */
    void sendBare(Context request, String name) {
        send(request, name, this);
    }

    private void send(Context request, String name, Doc json) {
        with(
                "gaps",
                Doorman.declareGaps(request).stream()
                        .map(gap -> Doc.of("cluster", gap.cluster()).with("cause", gap.cause()))
                        .toList());
        String accepted = Objects.toString(request.header("Accept"), "");
        try {
            if (accepted.contains("/xml") && !accepted.contains("/json")) {
                XML.writer()
                        .withRootName(name)
                        .writeValue(
                                request.contentType("application/xml; charset=utf-8")
                                        .res()
                                        .getOutputStream(),
                                this);
            } else {
                Json.MAPPER.writeValue(
                        request.contentType("application/json; charset=utf-8")
                                .res()
                                .getOutputStream(),
                        json);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void serialize(JsonGenerator out, SerializerProvider provider) throws IOException {
        out.writeStartObject();
        if (subtype != null) {
            out.writeStringField(out instanceof ToXmlGenerator ? "xsi:type" : "type", subtype);
        }
        for (Map.Entry<String, Object> field : fields.entrySet()) {
            out.writeFieldName(field.getKey());
            write(field.getValue() instanceof Collection<?> items ? items.stream() : field.getValue(), out, provider);
        }
        out.writeEndObject();
    }

    private static void write(Object value, JsonGenerator out, SerializerProvider provider) throws IOException {
        if (value instanceof Stream<?> items) {
            out.writeStartArray();
            for (Iterator<?> each = items.iterator(); each.hasNext(); ) {
                write(each.next(), out, provider);
            }
            out.writeEndArray();
        } else if (value instanceof String text && out instanceof ToXmlGenerator) {
            out.writeString(NOT_XML.matcher(text).replaceAll("\uFFFD"));
        } else {
            provider.defaultSerializeValue(value, out);
        }
    }

    @Override
    public void serializeWithType(JsonGenerator out, SerializerProvider provider, TypeSerializer types)
            throws IOException {
        serialize(out, provider);
    }
}
