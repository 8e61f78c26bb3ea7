package dev.heddle.acceptance;

import static dev.heddle.acceptance.TestCluster.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.acceptance.TestCluster.Maker;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

/**
 * Runs the same jobs on stock and on Heddle, and compares the REST replies field by field, in JSON and in XML. A field may differ
 * only as {@code docs/rest.md} says that it does.
 */
@Tag("slow")
class RestIT {
    /** Times and measurements, which no two runs share. They must be there on both sides, with the same type. */
    private static final Pattern UNREPEATABLE = Pattern.compile(
            ".*/(\\w+Time|startedOn|lastHealthUpdate|clusterId|(memory|vcore)Seconds|remainingTimeInSeconds"
                    + "|resourceSecondsMap/.*value|versionID)|.* /info .*/id");

    private interface Script {
        void play(TestCluster cluster, Replies replies) throws Exception;
    }

    @TempDir(cleanup = CleanupMode.ON_SUCCESS)
    Path folder;

    @Test
    void underTheCapacityScheduler() throws Exception {
        String queues = "yarn.scheduler.capacity.root.";
        compare(
                Map.of(
                        queues + "queues",
                        "default,teams",
                        queues + "default.capacity",
                        "75",
                        queues + "teams.capacity",
                        "25",
                        queues + "teams.maximum-capacity",
                        "50",
                        queues + "teams.queues",
                        "etl",
                        queues + "teams.etl.capacity",
                        "100",
                        "yarn.scheduler.configuration.store.class",
                        "memory",
                        "yarn.cluster.max-application-priority",
                        "9"),
                (cluster, replies) -> {
                    awaitValue(replies, "/scheduler", "absoluteCapacity", "75.0");
                    replies.get(
                            "idle",
                            "/info",
                            "/metrics",
                            "/scheduler",
                            "/nodes",
                            "/apps",
                            "/get-node-labels",
                            "/get-node-to-labels",
                            "/label-mappings");
                    runJobs(cluster, replies);
                    editNodes(replies);
                    replies.change(
                            "PUT",
                            "/scheduler-conf",
                            "{'update-queue': [{'queue-name': 'root.default', 'params': {'entry': [{'key': 'maximum-applications', 'value': '7'}]}}]}");
                    replies.get("edited", "/scheduler-conf/version");
                    replies.fields.put(
                            "edited /scheduler-conf",
                            replies.peek("/scheduler-conf").findParents("name").stream()
                                    .filter(key -> key.path("name").asText().startsWith(queues))
                                    .map(Object::toString)
                                    .sorted()
                                    .toList()
                                    .toString());
                });
    }

    @Test
    void underTheFairScheduler() throws Exception {
        Path file = Files.writeString(folder.resolve("fair.xml"), """
                <allocations>
                  <defaultQueueSchedulingPolicy>drf</defaultQueueSchedulingPolicy>
                  <queue name="default"><minResources>1024mb,1vcores</minResources><weight>3</weight></queue>
                  <queue name="teams"><maxResources>4096mb,4vcores</maxResources><queue name="etl"><maxRunningApps>2</maxRunningApps></queue></queue>
                </allocations>
                """);
        compare(
                Map.of(
                        "yarn.resourcemanager.scheduler.class",
                        "org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.FairScheduler",
                        "yarn.scheduler.fair.allocation.file",
                        file.toString(),
                        "yarn.scheduler.fair.user-as-default-queue",
                        "false"),
                (cluster, replies) -> {
                    String application = submit(replies, "sleeper", "sleep 600");
                    awaitValue(replies, application + "/appattempts", "appAttemptState", "LAUNCHED");
                    awaitValue(replies, "/nodes", "numContainers", "1");
                    awaitValue(replies, "/scheduler", "allocatedContainers", "1");
                    eventually()
                            .until(() -> replies.peek("/scheduler").findValues("fairResources").stream()
                                            .filter(share ->
                                                    share.path("memory").asInt() > 0)
                                            .count()
                                    == 2);
                    replies.get("busy", "/scheduler");
                    replies.change("PUT", "/scheduler-conf", "{}");
                });
    }

    private static void runJobs(TestCluster cluster, Replies replies) throws Exception {
        String succeeded = "/apps/"
                + WordCountJob.applicationOf(
                        cluster.heddle("run", "--name", "quick", "--queue", "default", "--", "true")
                                .succeeds());
        String failed = submit(replies, "failing", "exit 3");
        awaitValue(replies, succeeded + "/appattempts", "appAttemptState", "FINISHED");
        awaitValue(replies, succeeded, "logAggregationStatus", "SUCCEEDED");
        awaitValue(replies, failed, "logAggregationStatus", "SUCCEEDED");

        String running = "/apps/"
                + WordCountJob.applicationOf(
                        cluster.heddle("run", "--name", "slow", "--queue", "default", "--", "sleep", "600"));
        awaitValue(replies, running, "runningContainers", "2");
        String waiting = submit(replies, "sleeper", "sleep 600");
        awaitValue(replies, waiting + "/appattempts", "appAttemptState", "LAUNCHED");
        awaitValue(replies, "/nodes", "numContainers", "3");
        awaitValue(replies, "/metrics", "containersAllocated", "3");
        awaitValue(replies, "/metrics", "appsSubmitted", "4");
        String attempt = running + "/appattempts/" + running.replace("/apps/application", "appattempt") + "_000001";
        replies.get(
                "busy",
                "/metrics",
                "/scheduler",
                "/nodes",
                "/apps",
                succeeded,
                failed + "/appattempts",
                running + "/appattempts",
                attempt + "/containers",
                attempt + "/containers/"
                        + replies.peek(running + "/appattempts")
                                .findValue("containerId")
                                .asText(),
                "/appstatistics",
                "/appstatistics?states=failed,running&applicationTypes=probe",
                waiting + "/state",
                waiting + "/queue",
                waiting + "/priority",
                waiting + "/timeouts",
                waiting + "/timeouts/lifetime",
                waiting + "?deSelects=timeouts,resourceInfo",
                "/apps/application_1_0001",
                "/apps/nonsense",
                "/apps?limit=0",
                "/nodes/nowhere:1");
        replies.getXml("busy", attempt);
        long started = replies.peek(running).findValue("startedTime").asLong();
        List<String> filters = List.of(
                "states=running,failed",
                "state=ACCEPTED",
                "finalStatus=SUCCEEDED",
                "user=nobody",
                "queue=root.default",
                "applicationTypes=probe",
                "applicationTags=B,x",
                "name=slow",
                "finishedTimeBegin=1",
                "startedTimeBegin=" + started,
                "startedTimeEnd=" + started);
        for (String filter : filters) {
            replies.fields.put(
                    "filter " + filters.indexOf(filter),
                    replies.peek("/apps?" + filter).findParents("finalStatus").stream()
                            .map(app -> app.path("name").asText())
                            .sorted()
                            .toList()
                            .toString());
        }

        replies.change("PUT", waiting + "/priority", "{'priority': 5}");
        replies.change("PUT", waiting + "/queue", "{'queue': 'etl'}");
        replies.change(
                "PUT",
                waiting + "/timeout",
                "{'timeout': {'type': 'LIFETIME', 'expiryTime': '2099-01-01T00:00:00.000+0000'}}");
        for (String application : List.of(waiting, running)) {
            replies.change("PUT", application + "/state", "{'state': 'KILLED'}");
            awaitValue(replies, application, "logAggregationStatus", "SUCCEEDED");
        }
        awaitValue(replies, "/nodes", "numContainers", "0");
        awaitValue(replies, "/metrics", "appsKilled", "2");
        replies.get("killed", waiting, "/metrics");
    }

    private static void editNodes(Replies replies) throws Exception {
        String node = "/nodes/" + replies.peek("/nodes").findValue("id").asText();
        replies.change(
                "POST",
                "/add-node-labels",
                "{'nodeLabelInfo': [{'name': 'ssd', 'exclusivity': true}, {'name': 'spare'}, {'name': 'gone'}]}");
        replies.change("POST", "/remove-node-labels?labels=gone", "");
        replies.change("POST", node + "/replace-labels?labels=ssd", "");
        replies.change(
                "POST", "/replace-node-to-labels", "{'nodeToLabels': [{'nodeId': 'later:1', 'labels': ['spare']}]}");
        replies.get(
                "labelled",
                "/get-node-labels",
                "/get-rm-node-labels",
                "/get-node-to-labels",
                "/label-mappings?labels=ssd",
                node + "/get-labels",
                node);
        replies.change(
                "POST", node + "/resource", "{'resource': {'memory': 8192, 'vCores': 8}, 'overCommitTimeout': -1}");
    }

    private static String submit(Replies replies, String name, String command) throws Exception {
        String id = replies.change("POST", "/apps/new-application", "")
                .path("application-id")
                .asText();
        replies.change("POST", "/apps", """
                {'application-id': '%s', 'application-name': '%s', 'application-type': 'PROBE', 'queue': 'default', 'priority': 1, 'max-app-attempts': 1,
                 'application-tags': {'tag': ['a', 'b']}, 'resource': {'memory': 512, 'vCores': 1},
                 'am-container-spec': {'commands': {'command': '$COMMAND'}, 'environment': {'entry': [{'key': 'COMMAND', 'value': '%s'}]}}}
                """.formatted(id, name, command));
        return "/apps/" + id;
    }

    private static void awaitValue(Replies replies, String path, String field, String value) {
        eventually()
                .untilAsserted(() -> assertThat(replies.peek(path).findValuesAsText(field))
                        .as(path + " " + field)
                        .contains(value));
    }

    private void compare(Map<String, String> settings, Script script) throws Exception {
        Map<String, String> stock = play(Maker.STOCK, settings, script);
        Map<String, String> heddle = play(Maker.HEDDLE, settings, script);
        Set<String> leftOut = documented("Left out");
        Set<String> added = documented("Added");
        Set<String> different = documented("Other values");

        Set<String> paths = new TreeSet<>(stock.keySet());
        paths.addAll(heddle.keySet());
        assertThat(paths.stream()
                        .filter(path -> Objects.equals(stock.get(path), heddle.get(path)))
                        .count())
                .isGreaterThan(paths.size() / 2);
        assertThat(paths.stream()
                        .filter(path -> {
                            String theirs = stock.get(path);
                            String ours = heddle.get(path);
                            if (ours == null || theirs == null) {
                                return !isAmong(path, ours == null ? leftOut : added);
                            }
                            boolean sameType = ours.split(" ")[0].equals(theirs.split(" ")[0]);
                            return !ours.equals(theirs)
                                    && !(sameType && UNREPEATABLE.matcher(path).matches())
                                    && !isAmong(path, different);
                        })
                        .map(path -> "%s: stock %s, Heddle %s%n".formatted(path, stock.get(path), heddle.get(path)))
                        .collect(Collectors.joining()))
                .isEmpty();
    }

    private Map<String, String> play(Maker maker, Map<String, String> settings, Script script) throws Exception {
        Path own = Files.createDirectory(folder.resolve(maker.name()));
        Map<String, String> keys = new HashMap<>(settings);
        keys.putAll(Map.of(
                "yarn.node-labels.enabled",
                "true",
                "yarn.node-labels.fs-store.root-dir",
                own.resolve("labels").toUri().toString(),
                "yarn.resourcemanager.nodemanagers.heartbeat-interval-ms",
                "200"));
        try (TestCluster cluster = TestCluster.start(own, keys, maker, maker)) {
            Replies replies = new Replies(cluster);
            awaitValue(replies, "/metrics", "totalMB", "8192");
            script.play(cluster, replies);
            return replies.fields;
        }
    }

    /** An entry is {@code ROUTE FIELD}: a part of the request's path, and a field with all beneath it. */
    private static boolean isAmong(String path, Set<String> entries) {
        return entries.stream()
                .map(entry -> entry.split(" "))
                .anyMatch(entry -> path.contains(entry[0])
                        && path.replaceAll("\\[\\d+]", "").concat("/").contains("/" + entry[1] + "/"));
    }

    /** From a table whose first two columns hold routes and fields. */
    private static Set<String> documented(String heading) throws Exception {
        String table = Files.readString(Checkout.ROOT.resolve("docs/rest.md"))
                .split("### " + heading + "\n")[1]
                .split("\n#")[0];
        return table.lines()
                .map(row -> row.split("\\|"))
                .filter(cells -> cells.length > 2)
                .flatMap(cells ->
                        quoted(cells[1]).flatMap(route -> quoted(cells[2]).map(field -> route + " " + field)))
                .collect(Collectors.toSet());
    }

    private static Stream<String> quoted(String cell) {
        return Pattern.compile("`([^`]+)`").matcher(cell).results().map(match -> match.group(1));
    }
}
