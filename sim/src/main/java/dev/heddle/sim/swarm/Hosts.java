package dev.heddle.sim.swarm;

import dev.heddle.sim.rpc.Decoder;
import org.apache.hadoop.yarn.proto.YarnProtos.NodeIdProto;

/**
 * The names of fake nodes: loopback addresses from 127.1.0.0 up, so that a manager looks up no name and can reach no
 * other machine through them.
 */
final class Hosts {
    static final int COUNT = 254 << 16;
    /** Nothing listens there. */
    static final int PORT = 1;

    private static final int FIRST = 127 << 24 | 1 << 16;

    private Hosts() {}

    static NodeIdProto id(int number) {
        int address = FIRST + number;
        String host = "127." + (address >> 16 & 0xFF) + "." + (address >> 8 & 0xFF) + "." + (address & 0xFF);
        return NodeIdProto.newBuilder().setHost(host).setPort(PORT).build();
    }

    /** The number of the node with this id, or -1 if it is not a fake one. */
    static int numberOf(Decoder nodeId) {
        Decoder host = nodeId.content(NodeIdProto.HOST_FIELD_NUMBER);
        long address = 0;
        int octet = 0;
        for (int i = 0; i < host.length(); i++) {
            byte next = host.byteAt(i);
            if (next == '.') {
                address = address << 8 | octet;
                octet = 0;
            } else if (next >= '0' && next <= '9') {
                octet = octet * 10 + next - '0';
            } else {
                return -1;
            }
        }
        long number = (address << 8 | octet) - FIRST;
        return number >= 0 && number < COUNT && nodeId.number(NodeIdProto.PORT_FIELD_NUMBER, 0) == PORT
                ? (int) number
                : -1;
    }
}
