package dev.heddle.api;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The figures behind the overview, Prometheus's metrics and YARN's.
 *
 * @param nodes how many are in each state
 * @param silentNodes how many of them have missed several heartbeats, and are not lost yet
 * @param waiting how many applications wait for each reason, by its code
 * @param storeTrouble why submissions are refused, if they are
 */
public record Vitals(
        Sample now,
        Size reserved,
        Size largestContainer,
        Map<NodeView.State, Integer> nodes,
        int silentNodes,
        Map<String, Integer> waiting,
        Counts counts,
        double writerBusySeconds,
        long historyBacklogBytes,
        boolean historyWorks,
        boolean queueFileRefused,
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

    /**
     * Since this manager became the active one.
     *
     * @param finished by YARN's state, like the next two, so with those whose master reported a failure
     * @param unsuccessful whose outcome is a failure, in whichever state they ended
     */
    public record Counts(
            long submitted,
            long finished,
            long failed,
            long killed,
            long unsuccessful,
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
