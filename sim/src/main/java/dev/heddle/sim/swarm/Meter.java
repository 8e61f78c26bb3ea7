package dev.heddle.sim.swarm;

import dev.heddle.sim.rpc.Loop;
import dev.heddle.sim.rpc.Port;
import java.time.Duration;
import java.util.List;

/** What a swarm has counted since the last {@link #restart}. */
final class Meter {
    private static final long NANOS_PER_SECOND = 1_000_000_000;

    final Timings askToGrant = new Timings();
    final Timings heartbeats = new Timings();
    final Timings polls = new Timings();
    long completed;
    long surplus;
    long lost;
    long nodeResyncs;

    private final Loop loop;
    private final List<Port> ports;
    private long started;
    private long beganNanos;
    private long cpuNanosBefore;
    private long retriesBefore;
    private long second;
    private long startedThisSecond;
    private long fewestInASecond;
    private long longestSilenceNanos;

    Meter(Loop loop, List<Port> ports) {
        this.loop = loop;
        this.ports = ports;
        restart();
    }

    void restart() {
        List.of(askToGrant, heartbeats, polls).forEach(Timings::reset);
        started = 0;
        completed = 0;
        surplus = 0;
        lost = 0;
        nodeResyncs = 0;
        second = 0;
        startedThisSecond = 0;
        fewestInASecond = Long.MAX_VALUE;
        longestSilenceNanos = 0;
        retriesBefore = retries();
        cpuNanosBefore = cpuNanos();
        beganNanos = loop.nanos();
    }

    void containerStarted(long nowNanos) {
        closeSeconds(nowNanos);
        started++;
        startedThisSecond++;
    }

    long started() {
        return started;
    }

    /** A node has gone unanswered for this long. */
    void silence(long nanos) {
        longestSilenceNanos = Math.max(longestSilenceNanos, nanos);
    }

    Measurement read() {
        long now = loop.nanos();
        closeSeconds(now);
        double seconds = (double) (now - beganNanos) / NANOS_PER_SECOND;
        return new Measurement(
                seconds,
                started,
                started / seconds,
                second == 0 ? started : fewestInASecond,
                completed,
                lost,
                surplus,
                askToGrant.summary(),
                heartbeats.count(),
                heartbeats.summary(),
                (double) longestSilenceNanos / NANOS_PER_SECOND,
                nodeResyncs,
                polls.count(),
                polls.summary(),
                retries() - retriesBefore,
                (double) (cpuNanos() - cpuNanosBefore) / (now - beganNanos));
    }

    private void closeSeconds(long nowNanos) {
        while (nowNanos - beganNanos >= (second + 1) * NANOS_PER_SECOND) {
            fewestInASecond = Math.min(fewestInASecond, startedThisSecond);
            startedThisSecond = 0;
            second++;
        }
    }

    private long retries() {
        return ports.stream().mapToLong(Port::retries).sum();
    }

    private static long cpuNanos() {
        return ProcessHandle.current()
                .info()
                .totalCpuDuration()
                .orElse(Duration.ZERO)
                .toNanos();
    }
}
