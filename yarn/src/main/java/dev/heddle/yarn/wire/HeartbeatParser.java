package dev.heddle.yarn.wire;

import static org.apache.hadoop.thirdparty.protobuf.WireFormat.WIRETYPE_LENGTH_DELIMITED;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.thirdparty.protobuf.AbstractParser;
import org.apache.hadoop.thirdparty.protobuf.ByteString;
import org.apache.hadoop.thirdparty.protobuf.CodedInputStream;
import org.apache.hadoop.thirdparty.protobuf.ExtensionRegistryLite;
import org.apache.hadoop.thirdparty.protobuf.InvalidProtocolBufferException;
import org.apache.hadoop.thirdparty.protobuf.Message;
import org.apache.hadoop.thirdparty.protobuf.UnknownFieldSet;
import org.apache.hadoop.thirdparty.protobuf.UnsafeByteOperations;
import org.apache.hadoop.yarn.proto.YarnServerCommonProtos.NodeStatusProto;
import org.apache.hadoop.yarn.proto.YarnServerCommonServiceProtos.NodeHeartbeatRequestProto;

/**
 * Parses a heartbeat, but leaves its containers' statuses as bytes among the node status's unknown fields, for {@link Listing}. The
 * generated parser makes dozens of objects of each, which on a large cluster is over half of all that a manager allocates.
 */
public final class HeartbeatParser extends AbstractParser<NodeHeartbeatRequestProto> {
    @Override
    public NodeHeartbeatRequestProto parsePartialFrom(CodedInputStream input, ExtensionRegistryLite registry)
            throws InvalidProtocolBufferException {
        try {
            ByteString bytes = UnsafeByteOperations.unsafeWrap(input.readRawBytes(input.getBytesUntilLimit()));
            NodeHeartbeatRequestProto.Builder request = NodeHeartbeatRequestProto.newBuilder();
            NodeStatusProto.Builder status = NodeStatusProto.newBuilder();
            UnknownFieldSet.Field.Builder containers = UnknownFieldSet.Field.newBuilder();
            for (ByteString body : mergeAllBut(NodeHeartbeatRequestProto.NODE_STATUS_FIELD_NUMBER, bytes, request)) {
                mergeAllBut(NodeStatusProto.CONTAINERSSTATUSES_FIELD_NUMBER, body, status)
                        .forEach(containers::addLengthDelimited);
            }
            status.setUnknownFields(UnknownFieldSet.newBuilder()
                    .addField(NodeStatusProto.CONTAINERSSTATUSES_FIELD_NUMBER, containers.build())
                    .build());
            return request.setNodeStatus(status.buildPartial()).buildPartial();
        } catch (IOException e) {
            throw new InvalidProtocolBufferException(e);
        }
    }

    /** The statuses that this parser has left unread. */
    static List<ByteString> statuses(NodeStatusProto status) {
        return status.getUnknownFields()
                .getField(NodeStatusProto.CONTAINERSSTATUSES_FIELD_NUMBER)
                .getLengthDelimitedList();
    }

    /** Merges a message's fields into {@code others}, but for those of one number, whose bodies it returns. */
    private static List<ByteString> mergeAllBut(int number, ByteString message, Message.Builder others)
            throws IOException {
        List<ByteString> bodies = new ArrayList<>();
        CodedInputStream in = message.newCodedInput();
        in.enableAliasing(true);
        int merged = 0;
        while (!in.isAtEnd()) {
            int start = in.getTotalBytesRead();
            int tag = in.readTag();
            if (tag == (number << 3 | WIRETYPE_LENGTH_DELIMITED)) {
                if (start > merged) {
                    others.mergeFrom(message.substring(merged, start));
                }
                bodies.add(in.readBytes());
                merged = in.getTotalBytesRead();
            } else {
                skip(in, tag);
            }
        }
        others.mergeFrom(message.substring(merged));
        return bodies;
    }

    static void skip(CodedInputStream in, int tag) throws IOException {
        if (!in.skipField(tag)) {
            throw new InvalidProtocolBufferException("A group ends that has not begun");
        }
    }
}
