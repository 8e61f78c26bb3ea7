package dev.heddle.fleet.aws;

import static java.util.stream.Collectors.joining;

import dev.heddle.fleet.aws.QueryServer.Call;
import dev.heddle.fleet.aws.QueryServer.Reply;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Predicate;

/**
 * The calls of Auto Scaling and EC2 that the provider makes, with the names, limits and errors of AWS's API model. Every group has
 * a termination hook. It gives the shortest pages that it may, and can throttle and lag.
 */
final class AwsStub implements QueryServer.Service {
    static final Instant NOTICE = Instant.parse("2026-01-01T00:00:00Z");
    static final int MAX_SIZE = 300;
    private static final int PAGE = 5;

    /** By group, then by instance. */
    final Map<String, Map<String, String>> states = new ConcurrentHashMap<>(
            Map.of("own", new ConcurrentSkipListMap<>(), "other", new ConcurrentSkipListMap<>()));

    final Map<String, Integer> desired = new ConcurrentHashMap<>(Map.of("own", 0, "other", 0));
    final Set<String> noticed = ConcurrentHashMap.newKeySet();
    final Set<String> unknownToEc2 = ConcurrentHashMap.newKeySet();
    final List<String> changes = new CopyOnWriteArrayList<>();
    volatile int throttles;

    /** While it is set, a group is described as it last was. */
    volatile boolean lags;

    private final Map<String, String> described = new HashMap<>();
    private int made;

    @Override
    public synchronized Reply answer(Call call) {
        if (throttles > 0) {
            throttles--;
            return Reply.refusal("Throttling", "Rate exceeded");
        }
        if (!call.action().startsWith("Describe")) {
            changes.add(call.action());
        }
        return switch (call.action()) {
            case "DescribeAutoScalingGroups" -> describeGroup(call);
            case "SetDesiredCapacity" -> setCapacity(call);
            case "TerminateInstanceInAutoScalingGroup" -> terminate(call);
            case "CompleteLifecycleAction", "RecordLifecycleActionHeartbeat" -> inHook(call);
            case "DescribeInstances" ->
                page(
                        call,
                        "reservationSet",
                        id -> !unknownToEc2.contains(id),
                        "<instancesSet><item><instanceId>%s</instanceId><privateIpAddress>127.0.0.2</privateIpAddress><launchTime>%s</launchTime><instanceLifecycle>spot</instanceLifecycle></item></instancesSet>");
            case "DescribeSpotInstanceRequests" ->
                page(
                        call,
                        "spotInstanceRequestSet",
                        noticed::contains,
                        "<instanceId>%s</instanceId><status><code>marked-for-termination</code><updateTime>%s</updateTime></status>");
            default -> Reply.refusal("InvalidAction", call.action());
        };
    }

    /** As AWS does on its own, it launches what the capacity lacks. */
    synchronized void set(String group, String id, String state) {
        states.get(group).put(id, state);
        launch(group);
    }

    private void launch(String group) {
        while (states.get(group).values().stream()
                        .filter(state -> !state.startsWith("Terminating"))
                        .count()
                < desired.get(group)) {
            states.get(group).put("i-%05d".formatted(++made), "InService");
        }
    }

    private Reply describeGroup(Call call) {
        String name = call.get("AutoScalingGroupNames.member.1");
        if (!call.form().containsKey("NextToken")) {
            return Reply.of(call, "<AutoScalingGroups/><NextToken>more</NextToken>");
        }
        if (!lags && states.containsKey(name)) {
            described.put(
                    name,
                    "<member><MinSize>0</MinSize><MaxSize>%d</MaxSize><DesiredCapacity>%d</DesiredCapacity><Instances>%s</Instances></member>"
                            .formatted(
                                    MAX_SIZE,
                                    desired.get(name),
                                    states.get(name).entrySet().stream()
                                            .map(each -> member(each.getKey(), each.getValue()))
                                            .collect(joining())));
        }
        return Reply.of(call, "<AutoScalingGroups>" + described.getOrDefault(name, "") + "</AutoScalingGroups>");
    }

    static String member(String id, String state) {
        return "<member><InstanceId>%s</InstanceId><LifecycleState>%s</LifecycleState></member>".formatted(id, state);
    }

    private Reply setCapacity(Call call) {
        String group = call.get("AutoScalingGroupName");
        int capacity = Integer.parseInt(call.get("DesiredCapacity"));
        if (capacity > MAX_SIZE || capacity < desired.get(group)) {
            return Reply.refusal("ValidationError", "above the maximum, or AWS would choose who goes");
        }
        desired.put(group, capacity);
        launch(group);
        return Reply.of(call, "");
    }

    private Reply terminate(Call call) {
        String id = call.get("InstanceId");
        String group = states.get("own").containsKey(id) ? "own" : "other";
        desired.merge(group, Boolean.parseBoolean(call.get("ShouldDecrementDesiredCapacity")) ? -1 : 0, Integer::sum);
        set(group, id, "Terminating:Wait");
        return Reply.of(call, "");
    }

    private Reply inHook(Call call) {
        Map<String, String> group = states.get(call.get("AutoScalingGroupName"));
        String id = call.get("InstanceId");
        if (!call.get("LifecycleHookName").equals("heddle") || !"Terminating:Wait".equals(group.get(id))) {
            return Reply.refusal("ValidationError", "No active Lifecycle Action found with instance ID " + id);
        }
        if (call.action().startsWith("Complete")
                && call.get("LifecycleActionResult").equals("CONTINUE")) {
            group.put(id, "Terminating:Proceed");
        }
        return Reply.of(call, "");
    }

    private static Reply page(Call call, String set, Predicate<String> matches, String item) {
        List<String> asked = call.form().entrySet().stream()
                .filter(each -> each.getKey().startsWith("Filter.1.Value."))
                .map(Map.Entry::getValue)
                .sorted()
                .toList();
        if (!call.get("Filter.1.Name").equals("instance-id") || asked.size() > 200) {
            return Reply.refusal("FilterLimitExceeded", "at most 200 values");
        }
        List<String> ids = asked.stream().filter(matches).toList();
        int from = Integer.parseInt(call.form().getOrDefault("NextToken", "0"));
        return new Reply(
                200,
                "<%1$sResponse><%2$s>%3$s</%2$s>%4$s</%1$sResponse>"
                        .formatted(
                                call.action(),
                                set,
                                ids.stream()
                                        .skip(from)
                                        .limit(PAGE)
                                        .map(id -> "<item>" + item.formatted(id, NOTICE) + "</item>")
                                        .collect(joining()),
                                from + PAGE < ids.size() ? "<nextToken>%d</nextToken>".formatted(from + PAGE) : ""));
    }
}
