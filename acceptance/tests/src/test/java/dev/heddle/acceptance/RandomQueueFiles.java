package dev.heddle.acceptance;

import dev.heddle.acceptance.Contest.Queue;
import dev.heddle.scheduler.resource.Resources;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Writes a contest's tree as either kind of queue file, with random shares, limits and policies. */
final class RandomQueueFiles {
    /** A queue with no claim and no limit, which every file has. */
    static final String BYSTANDER = "bystander";

    private static final String CAPACITY = "yarn.scheduler.capacity.";

    private enum Spelling {
        PERCENT,
        WEIGHT,
        ABSOLUTE
    }

    private final Contest contest;
    private final SplittableRandom random;

    RandomQueueFiles(Contest contest) {
        this.contest = contest;
        random = new SplittableRandom(~contest.seed());
    }

    String fair() {
        String policy = random.nextBoolean() ? "drf" : "fair";
        return """
                <allocations>
                <defaultQueueSchedulingPolicy>%s</defaultQueueSchedulingPolicy>
                <queueMaxAMShareDefault>-1</queueMaxAMShareDefault>
                <queue name="%s"/>
                %s</allocations>
                """.formatted(policy, BYSTANDER, fair(contest.queues()));
    }

    /** Stock removes the queues of the {@code previous} contest only if the new file says that they are stopped. */
    String capacity(String calculator, List<Queue> previous) {
        Map<String, Object> keys = new TreeMap<>(Map.of(
                "resource-calculator",
                "org.apache.hadoop.yarn.util.resource." + calculator,
                "maximum-am-resource-percent",
                1,
                // Left on, stock decides several grants on one stale view of the shares, and differs from run to run.
                "schedule-asynchronously.enable",
                false,
                "per-node-heartbeat.maximum-offswitch-assignments",
                1000,
                "root." + BYSTANDER + ".maximum-applications",
                100,
                "root." + BYSTANDER + ".user-limit-factor",
                -1));
        Spelling spelling = Spelling.values()[random.nextInt(Spelling.values().length)];
        capacity("root", contest.queues(), spelling, Contest.CLUSTER, keys);
        keys.merge("root.queues", BYSTANDER, (queues, bystander) -> queues + "," + bystander);
        keys.put("root." + BYSTANDER + ".capacity", spell(spelling, 0, Resources.NONE));
        previous.forEach(queue -> keys.put(queue.path() + ".state", "STOPPED"));
        return keys.entrySet().stream()
                .map(key -> "<property><name>%s%s</name><value>%s</value></property>\n"
                        .formatted(CAPACITY, key.getKey(), key.getValue()))
                .collect(Collectors.joining("", "<configuration>\n", "</configuration>\n"));
    }

    private String fair(List<Queue> queues) {
        StringBuilder xml = new StringBuilder();
        for (Queue queue : queues) {
            xml.append("<queue name=\"%s\"><weight>%s</weight>".formatted(queue.name(), random.nextInt(1, 9) / 2.0));
            if (oneIn(3)) {
                xml.append("<minResources>%s</minResources>".formatted(fairAmount(random.nextInt(4, 48))));
            }
            if (oneIn(3)) {
                xml.append("<maxResources>%s</maxResources>"
                        .formatted(oneIn(2) ? random.nextInt(25, 80) + "%" : fairAmount(random.nextInt(48, 120))));
            }
            if (queue.children().isEmpty() && oneIn(4)) {
                xml.append("<schedulingPolicy>fifo</schedulingPolicy>");
            }
            xml.append('\n').append(fair(queue.children())).append("</queue>\n");
        }
        return xml.toString();
    }

    private static String fairAmount(int units) {
        return "%d mb, %d vcores".formatted(units << 10, units);
    }

    private void capacity(
            String parent, List<Queue> queues, Spelling spelling, Resources guarantee, Map<String, Object> keys) {
        keys.put(parent + ".queues", queues.stream().map(Queue::name).collect(Collectors.joining(",")));
        int[] percents = percents(queues.size());
        for (int i = 0; i < queues.size(); i++) {
            Queue queue = queues.get(i);
            long units = guarantee.memoryMib() / 1024 * percents[i] / 100;
            Resources own = Resources.ofMibAndCores(units << 10, units);
            keys.put(queue.path() + ".capacity", spell(spelling, percents[i], own));
            if (oneIn(3)) {
                Resources most = own.plus(guarantee.less(own).times(random.nextDouble()));
                keys.put(
                        queue.path() + ".maximum-capacity",
                        spelling == Spelling.ABSOLUTE ? spell(spelling, 0, most) : random.nextInt(percents[i], 100));
            }
            if (queue.children().isEmpty()) {
                keys.put(queue.path() + ".user-limit-factor", oneIn(2) ? 100 : random.nextInt(2, 7) / 2.0);
                keys.put(queue.path() + ".minimum-user-limit-percent", oneIn(2) ? 100 : random.nextInt(20, 60));
                keys.put(queue.path() + ".ordering-policy", oneIn(2) ? "fifo" : "fair");
            } else {
                capacity(queue.path(), queue.children(), spelling, own, keys);
            }
        }
    }

    private static String spell(Spelling spelling, int percent, Resources amount) {
        return switch (spelling) {
            case PERCENT -> String.valueOf(percent);
            case WEIGHT -> percent + "w";
            case ABSOLUTE ->
                "[memory=%d,vcores=%d]".formatted(amount.memoryMib(), amount.milliCores() / Resources.WHOLE);
        };
    }

    private int[] percents(int count) {
        int[] weights = random.ints(count, 1, 4).toArray();
        int[] percents = IntStream.of(weights)
                .map(weight -> 100 * weight / IntStream.of(weights).sum())
                .toArray();
        percents[0] += 100 - IntStream.of(percents).sum();
        return percents;
    }

    private boolean oneIn(int chances) {
        return random.nextInt(chances) == 0;
    }
}
