package dev.heddle.sim.rpc;

import org.apache.hadoop.ipc.RPC;
import org.apache.hadoop.ipc.protobuf.ProtobufRpcEngine2Protos.RequestHeaderProto;

/** One call of a protocol. */
public final class Method {
    final String name;
    final byte[] header;

    public Method(Class<?> protocol, String name) {
        this.name = name;
        this.header = RequestHeaderProto.newBuilder()
                .setMethodName(name)
                .setDeclaringClassProtocolName(RPC.getProtocolName(protocol))
                .setClientProtocolVersion(RPC.getProtocolVersion(protocol))
                .build()
                .toByteArray();
    }
}
