package dev.heddle.console.json;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JavaType;
import dev.heddle.api.ApiException;
import dev.heddle.api.Json;
import dev.heddle.api.LogLines;
import dev.heddle.console.request.Parameters;
import io.javalin.http.HandlerType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Describes the routes in OpenAPI 3.1, with schemas read from the records that they return. For one use. */
final class OpenApi {
    private static final Pattern WHOLE_NUMBERS = Pattern.compile("limit|.*(From|To|Bytes|Seconds)");

    private final Map<String, Object> schemas = new TreeMap<>();

    private final boolean isRouter;

    OpenApi(boolean isRouter) {
        this.isRouter = isRouter;
    }

    Map<String, Object> describe(List<Route> routes) {
        Map<String, Map<String, Object>> paths = new TreeMap<>();
        routes.forEach(route -> paths.computeIfAbsent("/" + route.path(), path -> new TreeMap<>())
                .put(route.method().name().toLowerCase(Locale.ROOT), operation(route)));
        return new TreeMap<>(Map.of(
                "openapi",
                "3.1.0",
                "info",
                Map.of("title", "Heddle", "version", "1"),
                "servers",
                List.of(Map.of("url", "/api/v1")),
                "paths",
                paths,
                "components",
                Map.of(
                        "schemas",
                        schemas,
                        "securitySchemes",
                        Map.of("operator", Map.of("type", "http", "scheme", "bearer")))));
    }

    private Map<String, Object> operation(Route route) {
        List<Object> parameters = new ArrayList<>();
        if (route.path().contains("{id}")) {
            parameters.add(Map.of("name", "id", "in", "path", "required", true, "schema", type("string")));
        }
        Stream.concat(route.parameters().stream(), Stream.of(Parameters.CLUSTER).filter(name -> isRouter))
                .forEach(name -> parameters.add(Map.of(
                        "name",
                        name,
                        "in",
                        "query",
                        "schema",
                        type(
                                WHOLE_NUMBERS.matcher(name).matches()
                                        ? "integer"
                                        : name.equals("follow") ? "boolean" : "string"))));
        Map<String, Object> operation = new TreeMap<>(Map.of(
                "summary",
                route.summary(),
                "parameters",
                parameters,
                "responses",
                Map.of("200", content("Done", route.reply()), "default", content("Refused", ApiException.Body.class))));
        Optional.ofNullable(route.body()).ifPresent(body -> operation.put("requestBody", content("Required", body)));
        if (route.method() != HandlerType.GET || route.path().equals("tokens")) {
            operation.put("security", List.of(Map.of("operator", List.of())));
        }
        return operation;
    }

    private Map<String, Object> content(String description, Type type) {
        return Map.of(
                "description",
                description,
                "content",
                Map.of(
                        type == LogLines.class ? LogStream.CONTENT_TYPE : "application/json",
                        Map.of("schema", schema(Json.MAPPER.constructType(type)))));
    }

    private Map<String, Object> schema(JavaType type) {
        Class<?> raw = type.getRawClass();
        if (type.isCollectionLikeType()) {
            return Map.of("type", "array", "items", schema(type.getContentType()));
        } else if (type.isMapLikeType()) {
            return Map.of("type", "object", "additionalProperties", schema(type.getContentType()));
        } else if (raw.isEnum()) {
            return Map.of("type", "string", "enum", List.of(raw.getEnumConstants()));
        } else if (raw.isRecord()) {
            return reference(type);
        }
        return type(
                switch (raw.getSimpleName().toLowerCase(Locale.ROOT)) {
                    case "string" -> "string";
                    case "boolean" -> "boolean";
                    case "double" -> "number";
                    case "int", "integer", "long" -> "integer";
                    default -> throw new IllegalArgumentException("no schema for " + type);
                });
    }

    private Map<String, Object> reference(JavaType record) {
        String name = Stream.concat(record.getBindings().getTypeParameters().stream(), Stream.of(record))
                .map(part -> part.getRawClass().getName().replaceAll(".*\\.|View|\\$", ""))
                .collect(joining());
        Map<String, Object> properties = new LinkedHashMap<>();
        // Entered before its fields are read, since a queue holds queues.
        if (schemas.putIfAbsent(
                        name, Map.of("type", "object", "properties", properties, "required", properties.keySet()))
                == null) {
            for (RecordComponent field : record.getRawClass().getRecordComponents()) {
                Map<String, Object> schema = schema(
                        Json.MAPPER.getTypeFactory().resolveMemberType(field.getGenericType(), record.getBindings()));
                properties.put(
                        field.getName(),
                        field.getAnnotatedType().isAnnotationPresent(Nullable.class)
                                ? Map.of("oneOf", List.of(schema, type("null")))
                                : schema);
            }
        }
        return Map.of("$ref", "#/components/schemas/" + name);
    }

    private static Map<String, Object> type(String name) {
        return Map.of("type", name);
    }
}
