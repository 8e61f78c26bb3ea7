package dev.heddle.console.stock;

import static dev.heddle.console.request.Doorman.cluster;

import dev.heddle.console.request.Body;
import dev.heddle.console.request.Parameters;
import io.javalin.Javalin;
import io.javalin.http.Context;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.stream.Stream;

/** {@code scheduler-conf}: reads the Capacity scheduler's keys, and changes them all or not at all. */
final class SchedulerSettings {
    private static final String PATH = StockRoutes.ROOT + "/scheduler-conf";
    private static final String PREFIX = "yarn.scheduler.capacity.";

    void addTo(Javalin routes) {
        routes.get(PATH, request -> send(request, cluster(request).capacitySettings()));
        routes.get(
                PATH + "/version",
                request -> Doc.of("versionID", cluster(request).queuesVersion()).send(request, "configversion"));
        routes.put(PATH, request -> {
            long version = cluster(request).queuesVersion();
            cluster(request)
                    .replaceQueues(
                            cluster(request)
                                    .capacityDraft(changed(cluster(request).capacitySettings(), Body.of(request))),
                            version);
            request.result("Configuration change successfully applied.");
        });
        routes.post(PATH + "/validate", request -> {
            SortedMap<String, String> keys = changed(cluster(request).capacitySettings(), Body.of(request));
            cluster(request).plan(cluster(request).capacityDraft(keys));
            send(request, keys);
        });
    }

    private static void send(Context request, Map<String, String> keys) {
        Doc.of(
                        "property",
                        keys.entrySet().stream()
                                .map(key -> Doc.of("name", key.getKey()).with("value", key.getValue())))
                .sendBare(request, "configuration");
    }

    private static SortedMap<String, String> changed(SortedMap<String, String> keys, Body change) {
        change.values().only(List.of("add-queue", "remove-queue", "update-queue", "global-updates", "subClusterId"));
        for (String path : change.texts("remove-queue")) {
            place(keys, path, false);
            keys.keySet().removeIf(key -> key.startsWith(PREFIX + path + "."));
        }
        for (Body queue : change.list("add-queue")) {
            place(keys, queue.values().required("queue-name"), true);
        }
        Stream.concat(change.list("add-queue").stream(), change.list("update-queue").stream())
                .forEach(queue -> {
                    String path = queue.values().required("queue-name");
                    if (!path.equals("root") && !siblings(keys, path).contains(name(path))) {
                        throw Parameters.wrong("There is no queue " + path);
                    }
                    queue.entries("params", Body::text)
                            .forEach((key, value) -> keys.put(PREFIX + path + "." + key, value));
                });
        change.entries("global-updates", Body::text).forEach((key, value) -> {
            if (!key.startsWith(PREFIX)) {
                throw Parameters.wrong(
                        "global-updates has '%s', but its keys must start with %s".formatted(key, PREFIX));
            }
            keys.put(key, value);
        });
        keys.values().removeIf(String::isEmpty);
        return keys;
    }

    /** Adds a queue to its parent's list, or takes it off. */
    private static void place(Map<String, String> keys, String path, boolean present) {
        Set<String> siblings = siblings(keys, path);
        if (!(present ? siblings.add(name(path)) : siblings.remove(name(path)))) {
            throw Parameters.wrong(
                    present ? "The queue %s exists already".formatted(path) : "There is no queue " + path);
        }
        keys.put(siblingsKey(path), String.join(",", siblings));
    }

    private static Set<String> siblings(Map<String, String> keys, String path) {
        if (!path.matches("root(\\.[^.,\\s]+){1,64}")) {
            throw Parameters.wrong("'%s' is not a queue's full path, such as root.etl".formatted(path));
        }
        return new Parameters(Map.of("queues", List.of(keys.getOrDefault(siblingsKey(path), "")))).list("queues");
    }

    private static String siblingsKey(String path) {
        return PREFIX + path.substring(0, path.lastIndexOf('.')) + ".queues";
    }

    private static String name(String path) {
        return path.substring(path.lastIndexOf('.') + 1);
    }
}
