package dev.heddle.sim.swarm;

/**
 * What a swarm saw over a stretch of time.
 *
 * @param containers those that were granted and started
 * @param fewestInASecond the containers of the worst whole second
 * @param lost those that the manager ended before their time, by preemption or otherwise
 * @param surplus grants that came when no work was left, and were released
 * @param askToGrantMillis from the call that first asked for a container to the reply that brought it
 * @param longestSilenceSeconds the longest that any node went from one answered heartbeat to the next
 * @param nodeResyncs how often a node was told to register again, as it is after it expires or the manager restarts
 * @param polls masters' allocate calls
 * @param retries calls that were sent again, after a lost connection or a refusal for overload
 * @param swarmCores the CPU of the swarm's own process. Near one core, the swarm is the limit.
 */
public record Measurement(
        double seconds,
        long containers,
        double containersPerSecond,
        long fewestInASecond,
        long completed,
        long lost,
        long surplus,
        Millis askToGrantMillis,
        long heartbeats,
        Millis heartbeatMillis,
        double longestSilenceSeconds,
        long nodeResyncs,
        long polls,
        Millis pollMillis,
        long retries,
        double swarmCores) {
    public record Millis(double median, double p99, double max) {}
}
