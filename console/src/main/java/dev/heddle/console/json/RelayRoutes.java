package dev.heddle.console.json;

import com.fasterxml.jackson.core.JacksonException;
import com.fasterxml.jackson.databind.JsonNode;
import dev.heddle.api.ApiException;
import dev.heddle.api.Json;
import dev.heddle.api.LogQuery;
import dev.heddle.api.Management;
import dev.heddle.api.PageRequest;
import dev.heddle.api.QueueDraft;
import dev.heddle.api.Size;
import dev.heddle.api.relay.Relay;
import dev.heddle.console.request.Body;
import dev.heddle.console.request.Doorman;
import dev.heddle.console.request.Parameters;
import io.javalin.Javalin;
import io.javalin.http.Context;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.RecordComponent;
import java.time.Duration;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The manager's end of a {@link Relay}. Each call runs on the caller's own {@link Management}, as any other route's does. */
public final class RelayRoutes {
    private static final Duration LONGEST = Duration.ofSeconds(999_999_999);
    private static final Set<String> WITH_A_LIMIT = Set.of("usage", "failures");

    public void addTo(Javalin routes) {
        routes.get(Relay.PATH + "{call}", request -> {
            String call = call(request, Relay::isRead);
            JsonNode arguments;
            try {
                arguments = Json.MAPPER.readTree(Parameters.query(request).text("arguments", "[]"));
            } catch (JacksonException e) {
                throw Parameters.wrong("arguments must be a JSON list");
            }
            serve(request, call, arguments);
        });
        routes.post(
                Relay.PATH + "{call}",
                request -> serve(
                        request,
                        call(request, Relay::isChange),
                        Body.of(request).at("arguments").node()));
    }

    private static String call(Context request, Predicate<String> known) {
        String version =
                Parameters.query(request).only(List.of("version", "arguments")).required("version");
        String call = request.pathParam("call");
        if (!version.equals(String.valueOf(Relay.VERSION))) {
            throw new ApiException(
                    ApiException.Code.UNSUPPORTED,
                    "The router speaks version %s, and this manager only %d. Upgrade the older one."
                            .formatted(version, Relay.VERSION));
        } else if (!known.test(call)) {
            throw new ApiException(
                    ApiException.Code.UNSUPPORTED,
                    "This manager takes no %s of '%s'. If it is older than the router, upgrade it."
                            .formatted(request.method(), call));
        }
        return call;
    }

    private static void serve(Context request, String name, JsonNode given) throws Exception {
        boolean streams = name.equals(Relay.LOGS);
        Method call = Stream.of(Management.class.getMethods())
                .filter(each -> each.getName().equals(name)
                        && given.isArray()
                        && each.getParameterCount() == given.size() + (streams ? 1 : 0))
                .findAny()
                .orElseThrow(() -> malformed(name));
        Object[] arguments = arguments(call, given);
        if (streams) {
            new LogStream(request).send(Doorman.cluster(request), (String) arguments[0], (LogQuery) arguments[1]);
            return;
        }
        try {
            Object result = Relay.onWire(call.invoke(Doorman.cluster(request), arguments));
            ApiRoutes.reply(request, Collections.singletonMap("result", result));
        } catch (InvocationTargetException e) {
            throw e.getCause() instanceof Exception cause ? cause : e;
        }
    }

    /** The other routes check what they take, and the manager relies on that. */
    private static Object[] arguments(Method call, JsonNode given) throws ReflectiveOperationException {
        Object[] arguments = new Object[given.size()];
        for (int i = 0; i < arguments.length; i++) {
            Object argument;
            try {
                argument = Relay.read(given.get(i), call.getGenericParameterTypes()[i]);
            } catch (IllegalArgumentException e) {
                throw malformed(call.getName());
            }
            if (!isSound(argument, call.getAnnotatedParameterTypes()[i].isAnnotationPresent(Nullable.class))
                    || (argument instanceof QueueDraft draft && !ApiRoutes.isWhole(draft))
                    || (argument instanceof Integer limit
                            && WITH_A_LIMIT.contains(call.getName())
                            && (limit < 1 || limit > PageRequest.MAX_LIMIT))) {
                throw malformed(call.getName());
            }
            arguments[i] = argument;
        }
        return arguments;
    }

    private static boolean isSound(@Nullable Object value, boolean mayBeNull) throws ReflectiveOperationException {
        if (value == null) {
            return mayBeNull;
        } else if (value instanceof Duration time) {
            return !time.isNegative() && time.compareTo(LONGEST) <= 0;
        } else if (value instanceof Size size && !isInRange(size)) {
            return false;
        } else if (value instanceof Map<?, ?> map) {
            return isSound(map.values(), false);
        } else if (value instanceof Collection<?> items) {
            for (Object item : items) {
                if (!isSound(item, false)) {
                    return false;
                }
            }
        } else if (value instanceof Record) {
            for (RecordComponent field : value.getClass().getRecordComponents()) {
                if (!isSound(
                        field.getAccessor().invoke(value),
                        field.getAnnotatedType().isAnnotationPresent(Nullable.class))) {
                    return false;
                }
            }
        }
        return true;
    }

    private static boolean isInRange(Size size) {
        return size.memoryMb() >= 0
                && size.memoryMb() <= Integer.MAX_VALUE
                && size.cores() >= 0
                && size.cores() <= Integer.MAX_VALUE
                && size.others() != null
                && size.others().values().stream().allMatch(amount -> amount != null && amount >= 0);
    }

    private static ApiException malformed(String call) {
        return Parameters.wrong("The arguments of %s are missing, of the wrong kind or out of range.".formatted(call));
    }
}
