package dev.heddle.agent.protocol;

import dev.heddle.agent.meter.Meter;
import dev.heddle.cluster.id.NodeKey;
import dev.heddle.yarn.usage.UsageReply;
import dev.heddle.yarn.usage.UsageReport;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.hadoop.ipc.RemoteException;
import org.apache.hadoop.ipc.RetriableException;
import org.apache.hadoop.thirdparty.protobuf.BytesValue;
import org.apache.hadoop.thirdparty.protobuf.ServiceException;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Sends the meter's news to a manager that takes it, and gives the meter the charges in its reply. For the link's thread only. */
final class UsageLink {
    private static final Logger LOG = LoggerFactory.getLogger(UsageLink.class);

    private final NodeKey node;
    private final Meter meter;
    private boolean isSpoken;
    private boolean isFirst;

    UsageLink(NodeId node, Meter meter) {
        this.node = new NodeKey(node.getHost(), node.getPort());
        this.meter = meter;
    }

    /** The first report goes even if it is empty: it is how a manager knows that this node measures. */
    void registered() {
        isSpoken = true;
        isFirst = true;
    }

    void report(Tracker tracker) throws IOException {
        Optional<List<UsageReport.Reading>> news = meter.takeNews();
        if (!isSpoken || (news.isEmpty() && !isFirst)) {
            return;
        }
        try {
            BytesValue reply = tracker.usage().report(null, new UsageReport(node, news.orElse(List.of())).encode());
            isFirst = false;
            if (news.isPresent()) {
                meter.charge(UsageReply.decode(reply).charges());
            }
        } catch (ServiceException e) {
            if (!(e.getCause() instanceof RemoteException refusal)) {
                throw new IOException(e);
            }
            if (!refusal.getClassName().equals(RetriableException.class.getName())) {
                LOG.info("This manager takes no measurements, so it gets none ({})", refusal.getClassName());
                isSpoken = false;
                meter.charge(Map.of());
            }
        }
    }
}
