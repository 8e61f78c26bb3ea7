package dev.heddle.fleet.aws;

import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.commons.lang3.StringUtils;
import software.amazon.awssdk.services.ec2.Ec2Client;
import software.amazon.awssdk.services.ec2.model.Filter;
import software.amazon.awssdk.services.ec2.model.Instance;
import software.amazon.awssdk.services.ec2.model.InstanceLifecycleType;

/** What only EC2 knows of a group's instances. It asks by filter, since an id that EC2 has not heard of yet would fail a whole call. */
final class Instances {
    private static final int IDS_IN_A_FILTER = 200;
    private static final Duration SPOT_NOTICE = Duration.ofMinutes(2);

    private final Ec2Client ec2;

    /** None of these ever changes, so each instance is described once. */
    private final Map<String, Facts> known = new HashMap<>();

    record Facts(String address, Instant launchedAt, boolean isSpot) {}

    Instances(Account account) {
        ec2 = account.client(Ec2Client.builder());
    }

    /** An instance that is very new may be missing. */
    Map<String, Facts> describe(List<String> ids) {
        known.keySet().retainAll(new HashSet<>(ids));
        for (Filter some :
                filters(ids.stream().filter(id -> !known.containsKey(id)).toList())) {
            ec2.describeInstancesPaginator(request -> request.filters(some))
                    .reservations()
                    .forEach(reservation -> reservation.instances().forEach(this::learn));
        }
        return known;
    }

    /** When EC2 takes back each of the described instances that has had its notice. */
    Map<String, Instant> spotDeadlines() {
        Map<String, Instant> deadlines = new HashMap<>();
        List<String> spots = known.entrySet().stream()
                .filter(each -> each.getValue().isSpot())
                .map(Map.Entry::getKey)
                .toList();
        for (Filter some : filters(spots)) {
            ec2.describeSpotInstanceRequestsPaginator(request -> request.filters(
                            some, filter("status-code", List.of("marked-for-termination", "marked-for-stop"))))
                    .spotInstanceRequests()
                    .forEach(spot -> deadlines.put(
                            spot.instanceId(), spot.status().updateTime().plus(SPOT_NOTICE)));
        }
        return deadlines;
    }

    private void learn(Instance instance) {
        if (StringUtils.isNotEmpty(instance.privateIpAddress())) {
            known.put(
                    instance.instanceId(),
                    new Facts(
                            instance.privateIpAddress(),
                            instance.launchTime(),
                            instance.instanceLifecycle() == InstanceLifecycleType.SPOT));
        }
    }

    private static List<Filter> filters(List<String> ids) {
        return IntStream.iterate(0, from -> from < ids.size(), from -> from + IDS_IN_A_FILTER)
                .mapToObj(from ->
                        filter("instance-id", ids.subList(from, Math.min(ids.size(), from + IDS_IN_A_FILTER))))
                .toList();
    }

    private static Filter filter(String name, List<String> values) {
        return Filter.builder().name(name).values(values).build();
    }
}
