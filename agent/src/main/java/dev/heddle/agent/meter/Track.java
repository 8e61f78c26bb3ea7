package dev.heddle.agent.meter;

import dev.heddle.agent.container.Ending;
import dev.heddle.agent.container.Grant;
import dev.heddle.agent.process.ContainerProcess;
import dev.heddle.scheduler.resource.Resources;
import dev.heddle.yarn.usage.UsageReport;
import dev.heddle.yarn.usage.Use;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.ToLongFunction;
import org.apache.hadoop.yarn.api.records.ContainerExitStatus;
import org.jspecify.annotations.Nullable;

/** What has been measured of one container. The {@link Meter}'s lock guards it. */
final class Track {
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

    /** Between rounds. It is also where the first round's rates start from. */
    void glance(ContainerProcess.Usage usage, long nanos) {
        peakBytes = Math.max(peakBytes, usage.peakBytes());
        if (before == null) {
            before = usage;
            beforeNanos = nanos;
        }
    }

    Sample read(ContainerProcess.Usage usage, long nanos) {
        ContainerProcess.Usage last = before;
        double seconds = (nanos - beforeNanos) / 1e9;
        ToLongFunction<ToLongFunction<ContainerProcess.Usage>> rate =
                counter -> last == null || counter.applyAsLong(last) < 0 || counter.applyAsLong(usage) < 0
                        ? Use.UNKNOWN
                        : Math.round(Math.max(0, counter.applyAsLong(usage) - counter.applyAsLong(last)) / seconds);
        use = new Use(
                mebibytes(usage.residentBytes()),
                rate.applyAsLong(ContainerProcess.Usage::cpuMillis),
                rate.applyAsLong(each -> each.disk().in()),
                rate.applyAsLong(each -> each.disk().out()),
                rate.applyAsLong(each -> each.network().in()),
                rate.applyAsLong(each -> each.network().out()));
        before = usage;
        beforeNanos = nanos;
        peakBytes = Math.max(peakBytes, usage.peakBytes());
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
                grant.token().getVersion() > 0,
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
