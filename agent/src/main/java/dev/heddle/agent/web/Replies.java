package dev.heddle.agent.web;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.javalin.http.Context;
import io.javalin.http.HttpResponseException;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.apache.commons.text.StringEscapeUtils;
import org.eclipse.jetty.http.QuotedQualityCSV;

/** Writes a record as YARN's REST routes do: in JSON, or in XML for a caller that prefers it. */
final class Replies {
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final String JSON_TYPE = "application/json";
    private static final String XML_TYPE = "application/xml";

    record Refusal(String exception, String message, String javaClassName) {}

    private Replies() {}

    static void send(Context request, String root, Object value) {
        send(request, root, value, Map.of(root, value));
    }

    /** For the routes whose JSON has no field for the root. */
    static void sendBare(Context request, String root, Object value) {
        send(request, root, value, value);
    }

    private static void send(Context request, String root, Object value, Object asJson) {
        request.header("Vary", "Accept");
        if (prefersXml(request)) {
            StringBuilder xml = new StringBuilder("<?xml version=\"1.0\" encoding=\"UTF-8\" standalone=\"yes\"?>");
            append(xml, root, JSON.valueToTree(value));
            request.contentType(XML_TYPE + ";charset=utf-8")
                    .result(xml.toString().getBytes(UTF_8));
        } else {
            request.contentType(JSON_TYPE + ";charset=utf-8")
                    .result(JSON.valueToTree(asJson).toString().getBytes(UTF_8));
        }
    }

    /** Clients tell errors apart by the names of stock's classes. */
    static void refuse(HttpResponseException refusal, Context request) {
        String type = switch (refusal.getStatus()) {
            case 400 -> "org.apache.hadoop.yarn.webapp.BadRequestException";
            case 401, 403 -> "org.apache.hadoop.yarn.webapp.ForbiddenException";
            case 404 -> "org.apache.hadoop.yarn.webapp.NotFoundException";
            default -> "org.apache.hadoop.yarn.webapp.WebAppException";
        };
        send(
                request.status(refusal.getStatus()),
                "RemoteException",
                new Refusal(type.substring(type.lastIndexOf('.') + 1), String.valueOf(refusal.getMessage()), type));
    }

    private static boolean prefersXml(Context request) {
        QuotedQualityCSV accepted = new QuotedQualityCSV(QuotedQualityCSV.MOST_SPECIFIC_MIME_ORDERING);
        accepted.addValue(Objects.requireNonNullElse(request.header("Accept"), ""));
        return accepted.getValues().stream()
                .map(type -> type.split(";", 2)[0].toLowerCase(Locale.ROOT))
                .filter(Set.of(JSON_TYPE, XML_TYPE, "application/*", "*/*")::contains)
                .findFirst()
                .filter(XML_TYPE::equals)
                .isPresent();
    }

    /** Names are those of records' fields. Escaping also drops the control characters that XML cannot hold. */
    private static void append(StringBuilder xml, String name, JsonNode value) {
        if (value.isArray()) {
            value.forEach(item -> append(xml, name, item));
            return;
        }
        xml.append('<').append(name).append('>');
        value.properties().forEach(field -> append(xml, field.getKey(), field.getValue()));
        xml.append(StringEscapeUtils.escapeXml10(value.asText()))
                .append("</")
                .append(name)
                .append('>');
    }
}
