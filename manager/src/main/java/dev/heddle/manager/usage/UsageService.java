package dev.heddle.manager.usage;

import dev.heddle.cluster.id.ContainerKey;
import dev.heddle.cluster.view.ApplicationStatus;
import dev.heddle.manager.nodes.NodeSessions;
import dev.heddle.manager.published.Published;
import dev.heddle.scheduler.resource.Resources;
import dev.heddle.yarn.rpc.Endpoint;
import dev.heddle.yarn.rpc.Port;
import dev.heddle.yarn.usage.UsageProtocol;
import dev.heddle.yarn.usage.UsageReply;
import dev.heddle.yarn.usage.UsageReport;
import java.util.HashMap;
import java.util.Map;
import org.apache.hadoop.ipc.RetriableException;
import org.apache.hadoop.thirdparty.protobuf.BytesValue;

/** The manager's side of {@link UsageProtocol}. It answers on the handler thread. */
public record UsageService(NodeSessions sessions, Published published, Readings readings, Sizer sizer) {
    public Port.Protocol protocol(Endpoint.Guard guard) {
        return new Port.Protocol(
                UsageProtocol.class,
                "security.resourcetracker.protocol.acl",
                new Endpoint(UsageProtocol.shape(), guard)
                        .now(
                                BytesValue.class,
                                bytes -> take(UsageReport.decode(bytes)).encode()));
    }

    /** What the books hold for a container, worked out as the core does. */
    static Resources charge(ApplicationStatus application, UsageReport.Reading reading) {
        return application.estimates().charge(reading.role(), reading.granted());
    }

    private UsageReply take(UsageReport report) throws RetriableException {
        readings.put(
                sessions.of(report.node()).orElseThrow(() -> new RetriableException("The node is not registered.")),
                report);
        Map<ContainerKey, Resources> charges = new HashMap<>();
        for (UsageReport.Reading reading : report.readings()) {
            published.application(reading.container().application()).ifPresent(application -> {
                sizer.take(application, reading);
                Resources charge = charge(application, reading);
                if (!charge.equals(reading.granted())) {
                    charges.put(reading.container(), charge);
                }
            });
        }
        return new UsageReply(charges);
    }
}
