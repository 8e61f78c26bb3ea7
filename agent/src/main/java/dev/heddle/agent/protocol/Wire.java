package dev.heddle.agent.protocol;

import dev.heddle.agent.container.ContainerView;
import dev.heddle.agent.container.Ending;
import dev.heddle.agent.health.NodeHealth;
import dev.heddle.agent.logs.LogKeeper;
import dev.heddle.agent.meter.Meter;
import dev.heddle.agent.process.ContainerProcess.Signal;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerState;
import org.apache.hadoop.yarn.api.records.ContainerStatus;
import org.apache.hadoop.yarn.api.records.ContainerSubState;
import org.apache.hadoop.yarn.api.records.ResourceUtilization;
import org.apache.hadoop.yarn.api.records.SignalContainerCommand;
import org.apache.hadoop.yarn.security.ContainerTokenIdentifier;
import org.apache.hadoop.yarn.server.api.protocolrecords.LogAggregationReport;
import org.apache.hadoop.yarn.server.api.protocolrecords.NMContainerStatus;
import org.apache.hadoop.yarn.server.api.records.NodeHealthStatus;
import org.apache.hadoop.yarn.util.Records;

/** The agent's values as YARN's records. Each is made afresh, because even reading such a record changes it. */
final class Wire {
    private Wire() {}

    static ContainerStatus status(ContainerView container) {
        ContainerTokenIdentifier token = container.grant().token();
        Ending ending = container.reportedEnding();
        ContainerStatus status = ContainerStatus.newInstance(
                container.grant().id(),
                token.getExecutionType(),
                state(container),
                ending.diagnostics(),
                ending.status());
        status.setCapability(token.getResource());
        status.setContainerSubState(
                switch (container.state()) {
                    case LOCALIZING, LAUNCHING -> ContainerSubState.SCHEDULED;
                    case RUNNING -> ContainerSubState.RUNNING;
                    case ABORTING, STOPPING -> ContainerSubState.COMPLETING;
                    case ENDED, RETIRED -> ContainerSubState.DONE;
                });
        return status;
    }

    /** All that a manager needs to take a container back into its books. */
    static NMContainerStatus recoveryStatus(ContainerView container) {
        ContainerTokenIdentifier token = container.grant().token();
        Ending ending = container.reportedEnding();
        NMContainerStatus status = NMContainerStatus.newInstance(
                container.grant().id(),
                token.getVersion(),
                state(container),
                token.getResource(),
                ending.diagnostics(),
                ending.status(),
                token.getPriority(),
                token.getCreationTime(),
                token.getNodeLabelExpression(),
                token.getExecutionType(),
                token.getAllocationRequestId());
        status.setAllocationTags(token.getAllcationTags());
        return status;
    }

    private static ContainerState state(ContainerView container) {
        return container.state().isOver() ? ContainerState.COMPLETE : ContainerState.RUNNING;
    }

    static Container growth(ContainerView container) {
        Container grown = Records.newRecord(Container.class);
        grown.setId(container.grant().id());
        grown.setResource(container.grant().token().getResource());
        grown.setVersion(container.grant().token().getVersion());
        return grown;
    }

    static NodeHealthStatus health(NodeHealth.Verdict verdict) {
        return NodeHealthStatus.newInstance(
                verdict.isHealthy(), verdict.report(), verdict.checkedAt().toEpochMilli());
    }

    static ResourceUtilization utilization(Meter.Load load) {
        return ResourceUtilization.newInstance(
                (int) (load.residentBytes() >> 20),
                (int) Math.min(load.virtualBytes() >> 20, Integer.MAX_VALUE),
                (float) load.cores());
    }

    static LogAggregationReport upload(LogKeeper.Report report) {
        return LogAggregationReport.newInstance(report.application(), report.status(), report.failure());
    }

    static Signal signal(SignalContainerCommand command) {
        return switch (command) {
            case OUTPUT_THREAD_DUMP -> Signal.QUIT;
            case GRACEFUL_SHUTDOWN -> Signal.TERM;
            case FORCEFUL_SHUTDOWN -> Signal.KILL;
        };
    }
}
