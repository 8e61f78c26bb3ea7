package dev.heddle.agent.meter;

import dev.heddle.agent.container.Ending;
import dev.heddle.agent.container.Grant;
import dev.heddle.agent.process.ContainerProcess;
import dev.heddle.scheduler.resource.Resources;
import dev.heddle.yarn.usage.UsageReport;
import dev.heddle.yarn.usage.Use;
import java.util.Optional;
import java.util.OptionalLong;
import org.apache.hadoop.yarn.api.records.ContainerExitStatus;
import org.jspecify.annotations.Nullable;

/** What has been measured of one container. The {@link Meter}'s lock guards it. */
final class Track {
    /** Processor time comes in hundredths of a second, so a rate over less than this is mostly noise. */
    private static final double LEAST_SECONDS = 0.2;

    final long startedNanos = System.nanoTime();

    Grant grant;
    long peakBytes;
    Use use = Use.NOT_MEASURED;

    private OptionalLong chargeBytes = OptionalLong.empty();
    private boolean wasRightSized;
    private ContainerProcess.@Nullable Usage before;
    private long beforeNanos;

    Track(Grant grant) {
        this.grant = grant;
    }

    void charge(@Nullable Resources charge) {
        chargeBytes = charge == null ? OptionalLong.empty() : OptionalLong.of(charge.memoryMib() << 20);
        wasRightSized |= chargeBytes.orElse(Long.MAX_VALUE) < grant.memoryBytes();
    }

    /** Between rounds. */
    void glance(ContainerProcess.Usage usage, long nanos) {
        peakBytes = Math.max(peakBytes, usage.peakBytes());
        ContainerProcess.Usage last = before;
        if (last == null) {
            before = usage;
            beforeNanos = nanos;
        }
        double seconds = (nanos - beforeNanos) / 1e9;
        if (last != null && seconds >= LEAST_SECONDS) {
            use = new Use(
                    mebibytes(usage.residentBytes()),
                    rate(last.cpuMillis(), usage.cpuMillis(), seconds),
                    rate(last.disk().in(), usage.disk().in(), seconds),
                    rate(last.disk().out(), usage.disk().out(), seconds),
                    rate(last.network().in(), usage.network().in(), seconds),
                    rate(last.network().out(), usage.network().out(), seconds));
        }
    }

    private static long rate(long before, long now, double seconds) {
        return before < 0 || now < 0 ? Use.UNKNOWN : Math.round(Math.max(0, now - before) / seconds);
    }

    /** At a round, from which the next rates are counted. */
    Sample read(ContainerProcess.Usage usage, long nanos) {
        glance(usage, nanos);
        if ((nanos - beforeNanos) / 1e9 >= LEAST_SECONDS) {
            before = usage;
            beforeNanos = nanos;
        }
        long limit = grant.memoryBytes();
        return new Sample(
                grant.id(),
                grant.role().master(),
                limit,
                Math.min(limit, chargeBytes.orElse(limit)),
                wasRightSized,
                Math.max(peakBytes, usage.residentBytes()),
                startedNanos,
                usage);
    }

    UsageReport.Reading reading(Optional<Ending> ending) {
        int status = ending.map(Ending::status).orElse(0);
        boolean killed = status == ContainerExitStatus.KILLED_EXCEEDED_PMEM;
        return new UsageReport.Reading(
                grant.key(),
                grant.role(),
                Resources.ofMibAndCores(grant.memoryBytes() >> 20, grant.cores()),
                ending.isEmpty()
                        ? UsageReport.Stage.RUNNING
                        : killed || status == ContainerExitStatus.PREEMPTED
                                ? UsageReport.Stage.CUT_SHORT
                                : UsageReport.Stage.ENDED,
                mebibytes(killed ? Math.max(peakBytes, grant.memoryBytes()) : peakBytes),
                use);
    }

    private static long mebibytes(long bytes) {
        return (bytes + (1 << 20) - 1) >> 20;
    }
}
