package dev.heddle.agent.protocol;

import dev.heddle.agent.files.FreshTokens;
import dev.heddle.agent.logs.LogKeeper;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.apache.hadoop.thirdparty.protobuf.ByteString;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.impl.pb.ProtoUtils;
import org.apache.hadoop.yarn.server.api.protocolrecords.NodeHeartbeatRequest;
import org.apache.hadoop.yarn.server.api.protocolrecords.NodeHeartbeatResponse;

/** What heartbeats say of applications' tokens: fresh ones arrive, and those that an upload still needs are kept alive. */
public final class TokenExchange {
    private final FreshTokens fresh;
    private final LogKeeper logs;
    private final Duration betweenReminders;
    private long sequence;
    private long nextReminderNanos = System.nanoTime();

    /**
     * Begins with no tokens.
     *
     * @param grace how long after the last reminder the manager cancels an ended application's tokens
     */
    public TokenExchange(FreshTokens fresh, LogKeeper logs, Duration grace) {
        this.fresh = fresh;
        this.logs = logs;
        betweenReminders = grace.dividedBy(4);
    }

    /** This may be another manager, whose count says nothing of what this node has been sent. */
    void registered() {
        sequence = 0;
        nextReminderNanos = System.nanoTime();
    }

    void addTo(NodeHeartbeatRequest heartbeat) {
        heartbeat.setTokenSequenceNo(sequence);
        if (System.nanoTime() - nextReminderNanos >= 0) {
            heartbeat.getNodeStatus().setKeepAliveApplications(logs.awaitingUpload());
        }
    }

    void take(NodeHeartbeatRequest heartbeat, NodeHeartbeatResponse reply) {
        if (!heartbeat.getNodeStatus().getKeepAliveApplications().isEmpty()) {
            nextReminderNanos = System.nanoTime() + betweenReminders.toNanos();
        }
        Map<ApplicationId, ByteString> sent = new HashMap<>();
        reply.getSystemCredentialsForApps()
                .forEach(each ->
                        sent.put(ProtoUtils.convertFromProtoFormat(each.getAppId()), each.getCredentialsForApp()));
        if (!sent.isEmpty()) {
            fresh.replace(sent, application -> logs.ownerOf(application).isPresent());
        }
        sequence = reply.getTokenSequenceNo();
    }
}
