package dev.heddle.api.relay;

import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.JsonNode;
import dev.heddle.api.Json;
import java.lang.reflect.Type;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The form of a relayed call: {@code /relay/NAME?version=1}, with its arguments as a JSON list. A read is a {@code GET} with them in
 * {@code arguments}. All else is a {@code POST} with them in its body, and so needs a signed-in user. A reply is {@code {"result"}}.
 * Raise the version when a call changes in a way that an older peer would misread.
 */
public final class Relay {
    public static final String PATH = "/relay/";
    public static final int VERSION = 1;

    /** Its reply is a stream, as under {@code /api/v1}. */
    public static final String LOGS = "logs";

    private static final Set<String> READS = Set.of(
            "cluster",
            "applications",
            "application",
            "containers",
            "nodes",
            "node",
            "queues",
            "why",
            "demand",
            "usage",
            "advice",
            "trace",
            "vitals",
            "software",
            "countByState",
            "samples",
            "notices",
            "failures",
            "summary",
            "container",
            "containersOn",
            LOGS,
            "logSearch",
            "shellVisits",
            "fleet",
            "labels",
            "requireAdministrator",
            "queuesInForce",
            "queuesVersion",
            "hasFairQueues",
            "capacitySettings");

    private static final Set<String> CHANGES = Set.of(
            "plan",
            "kill",
            "drain",
            "cancelDrain",
            "openShell",
            "submit",
            "move",
            "setPriority",
            "setDeadline",
            "addLabels",
            "removeLabels",
            "labelNodes",
            "resize",
            "replaceQueues",
            "capacityDraft");

    private Relay() {}

    public static boolean isRead(String call) {
        return READS.contains(call);
    }

    public static boolean isChange(String call) {
        return CHANGES.contains(call);
    }

    /** What is written for an argument or a result. */
    public static @Nullable Object onWire(@Nullable Object value) {
        if (value instanceof Duration time) {
            return time.toMillis();
        }
        return value instanceof Optional<?> maybe ? maybe.orElse(null) : value;
    }

    /** The reverse. Throws {@link IllegalArgumentException} for a value of another type. */
    public static @Nullable Object read(JsonNode value, Type type) {
        JavaType wanted = Json.MAPPER.constructType(type);
        if (wanted.hasRawClass(Optional.class)) {
            return Optional.ofNullable(read(value, wanted.containedType(0)));
        } else if (value.isNull() || value.isMissingNode()) {
            return null;
        }
        return wanted.hasRawClass(Duration.class)
                ? Duration.ofMillis(Json.MAPPER.convertValue(value, long.class))
                : Json.MAPPER.convertValue(value, wanted);
    }
}
