package dev.heddle.api;

import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A queue and those beneath it. A parent's figures include its children's.
 *
 * @param path from the root, as in {@code root.etl}
 * @param steadyShare its share if every queue were busy
 * @param fairShare its share among the queues that have applications
 * @param reserved held on nodes for its asks, until they have room for them
 * @param asked what its applications still wait for
 * @param labels its figures on the nodes of each label that it uses or has a named share of. Those beside this field are
 *     for the nodes that have no label.
 * @param byCluster on the root of a view over several clusters, the trees of which it is the sum; else null
 */
public record QueueView(
        String path,
        Size guarantee,
        Size maximum,
        Size steadyShare,
        Size fairShare,
        Size used,
        Size reserved,
        Size asked,
        int waitingApplications,
        int runningApplications,
        List<OnLabel> labels,
        List<QueueView> children,
        int containers,
        long waitingContainers,
        int reservations,
        Rules rules,
        @Nullable Map<String, QueueView> byCluster) {
    /** The last part of its path. */
    public String name() {
        return path.substring(path.lastIndexOf('.') + 1);
    }

    /** Its figures on the nodes of a label; the empty one stands for none. */
    public OnLabel on(String label) {
        return label.isEmpty()
                ? new OnLabel(label, guarantee, maximum, steadyShare, fairShare, used, reserved, asked)
                : labels.stream()
                        .filter(each -> each.label().equals(label))
                        .findAny()
                        .orElse(new OnLabel(
                                label, Size.NONE, Size.NONE, Size.NONE, Size.NONE, Size.NONE, Size.NONE, Size.NONE));
    }

    public Stream<QueueView> flattened() {
        return Stream.concat(Stream.of(this), children.stream().flatMap(QueueView::flattened));
    }

    /**
     * What the queue file says of a queue.
     *
     * @param ordering FIFO, FAIR or DRF
     * @param weight null where spare room is divided by the guarantees
     * @param labels those that it may use; {@code *} stands for all
     * @param mastersFraction null for no limit, like the other limits here
     * @param minimumUserFraction what each user may have at least
     */
    public record Rules(
            boolean leaf,
            boolean madeOnDemand,
            boolean open,
            String ordering,
            @Nullable Double weight,
            int priority,
            List<String> labels,
            String defaultLabel,
            @Nullable Integer maxApplications,
            @Nullable Integer maxRunning,
            @Nullable Double mastersFraction,
            @Nullable Double minimumUserFraction,
            @Nullable Double userFactor,
            int defaultPriority,
            @Nullable Long defaultLifetimeSeconds,
            @Nullable Long maxLifetimeSeconds,
            boolean preemptable,
            boolean preemptionIsOn,
            boolean preemptsWithin) {}

    public record OnLabel(
            String label,
            Size guarantee,
            Size maximum,
            Size steadyShare,
            Size fairShare,
            Size used,
            Size reserved,
            Size asked) {}
}
