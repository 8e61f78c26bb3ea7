package dev.heddle.yarn.wire;

import static org.apache.hadoop.thirdparty.protobuf.WireFormat.WIRETYPE_LENGTH_DELIMITED;

import dev.heddle.cluster.id.ApplicationKey;
import dev.heddle.cluster.id.ContainerKey;
import dev.heddle.cluster.model.Exit;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.thirdparty.protobuf.ByteString;
import org.apache.hadoop.thirdparty.protobuf.CodedInputStream;
import org.apache.hadoop.yarn.proto.YarnProtos.ApplicationAttemptIdProto;
import org.apache.hadoop.yarn.proto.YarnProtos.ApplicationIdProto;
import org.apache.hadoop.yarn.proto.YarnProtos.ContainerIdProto;
import org.apache.hadoop.yarn.proto.YarnProtos.ContainerStateProto;
import org.apache.hadoop.yarn.proto.YarnProtos.ContainerStatusProto;
import org.apache.hadoop.yarn.proto.YarnServerCommonProtos.NodeStatusProto;

/** The containers that one heartbeat lists. */
public record Listing(List<ContainerKey> running, List<Exit> exited) {
    /** Of a status that {@link HeartbeatParser} has parsed. */
    public static Listing read(NodeStatusProto status, int maxContainers) throws IOException {
        List<ByteString> statuses = HeartbeatParser.statuses(status);
        Limits.atMost(maxContainers, statuses.size(), "containers on one node");
        Listing listing = new Listing(new ArrayList<>(statuses.size()), new ArrayList<>());
        for (ByteString bytes : statuses) {
            Status one = new Status(bytes.newCodedInput());
            one.read();
            if (one.isComplete) {
                listing.exited.add(Containers.exit(one.id(), one.exitStatus, one.diagnostics.toStringUtf8()));
            } else {
                listing.running.add(one.id());
            }
        }
        return listing;
    }

    /** Reads the id, the state and the end of one container, and passes over the rest. */
    private static final class Status {
        private static final int CONTAINER =
                ContainerStatusProto.CONTAINER_ID_FIELD_NUMBER << 3 | WIRETYPE_LENGTH_DELIMITED;
        private static final int STATE = ContainerStatusProto.STATE_FIELD_NUMBER << 3;
        private static final int DIAGNOSTICS =
                ContainerStatusProto.DIAGNOSTICS_FIELD_NUMBER << 3 | WIRETYPE_LENGTH_DELIMITED;
        private static final int EXIT_STATUS = ContainerStatusProto.EXIT_STATUS_FIELD_NUMBER << 3;
        private static final int ATTEMPT =
                ContainerIdProto.APP_ATTEMPT_ID_FIELD_NUMBER << 3 | WIRETYPE_LENGTH_DELIMITED;
        private static final int CONTAINER_NUMBER = ContainerIdProto.ID_FIELD_NUMBER << 3;
        private static final int APPLICATION =
                ApplicationAttemptIdProto.APPLICATION_ID_FIELD_NUMBER << 3 | WIRETYPE_LENGTH_DELIMITED;
        private static final int ATTEMPT_NUMBER = ApplicationAttemptIdProto.ATTEMPTID_FIELD_NUMBER << 3;
        private static final int APPLICATION_NUMBER = ApplicationIdProto.ID_FIELD_NUMBER << 3;
        private static final int CLUSTER_TIMESTAMP = ApplicationIdProto.CLUSTER_TIMESTAMP_FIELD_NUMBER << 3;

        private final CodedInputStream in;
        private boolean isComplete;
        private int exitStatus = ContainerStatusProto.getDefaultInstance().getExitStatus();
        private ByteString diagnostics = ByteString.EMPTY;
        private long clusterTimestamp;
        private int application;
        private int attempt;
        private long container;

        Status(CodedInputStream in) {
            this.in = in;
            in.enableAliasing(true);
        }

        ContainerKey id() {
            return new ContainerKey(new ApplicationKey(clusterTimestamp, application).attempt(attempt), container);
        }

        void read() throws IOException {
            for (int tag = in.readTag(); tag != 0; tag = in.readTag()) {
                switch (tag) {
                    case CONTAINER -> readContainer();
                    case STATE -> isComplete = in.readEnum() == ContainerStateProto.C_COMPLETE_VALUE;
                    case DIAGNOSTICS -> diagnostics = in.readBytes();
                    case EXIT_STATUS -> exitStatus = in.readInt32();
                    default -> HeartbeatParser.skip(in, tag);
                }
            }
        }

        private void readContainer() throws IOException {
            int outer = in.pushLimit(in.readRawVarint32());
            for (int tag = in.readTag(); tag != 0; tag = in.readTag()) {
                switch (tag) {
                    case ATTEMPT -> readAttempt();
                    case CONTAINER_NUMBER -> container = in.readInt64();
                    default -> HeartbeatParser.skip(in, tag);
                }
            }
            in.popLimit(outer);
        }

        private void readAttempt() throws IOException {
            int outer = in.pushLimit(in.readRawVarint32());
            for (int tag = in.readTag(); tag != 0; tag = in.readTag()) {
                switch (tag) {
                    case APPLICATION -> readApplication();
                    case ATTEMPT_NUMBER -> attempt = in.readInt32();
                    default -> HeartbeatParser.skip(in, tag);
                }
            }
            in.popLimit(outer);
        }

        private void readApplication() throws IOException {
            int outer = in.pushLimit(in.readRawVarint32());
            for (int tag = in.readTag(); tag != 0; tag = in.readTag()) {
                switch (tag) {
                    case APPLICATION_NUMBER -> application = in.readInt32();
                    case CLUSTER_TIMESTAMP -> clusterTimestamp = in.readInt64();
                    default -> HeartbeatParser.skip(in, tag);
                }
            }
            in.popLimit(outer);
        }
    }
}
