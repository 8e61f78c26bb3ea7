package dev.heddle.api;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The figures behind the overview, Prometheus's metrics and YARN's.
 *
 * @param nodes how many are in each state
 * @param waiting how many applications wait for each reason, by its code
 * @param storeTrouble why submissions are refused, if they are
 */
public record Vitals(
        Sample now,
        Size reserved,
        Size largestContainer,
        Map<NodeView.State, Integer> nodes,
        Map<String, Integer> waiting,
        Counts counts,
        double writerBusySeconds,
        long historyBacklogBytes,
        boolean historyWorks,
        @Nullable String storeTrouble) {
    /**
     * The cluster at one moment, over all labels.
     *
     * @param waiting asked for and not yet granted
     * @param used as measured; null if no agent says
     * @param stranded free on nodes where even the smallest container does not fit
     */
    public record Sample(
            long atMillis,
            Size capacity,
            Size waiting,
            Size granted,
            @Nullable Size used,
            Size stranded) {}

    /** Since this manager became the active one. */
    public record Counts(
            long submitted,
            long finished,
            long failed,
            long killed,
            long containersEnded,
            long preempted,
            long memoryKills,
            long noticesSent,
            long noticesLost) {}

    /**
     * What YARN's routes say of the manager itself.
     *
     * @param proxy the URL under which {@code /proxy/ID/} leads to a master's page
     * @param scheme of the agents' web addresses
     */
    public record Software(
            String hadoopVersion,
            String hadoopBuild,
            String hadoopBuiltOn,
            String proxy,
            String scheme,
            Map<String, String> units) {}
}
