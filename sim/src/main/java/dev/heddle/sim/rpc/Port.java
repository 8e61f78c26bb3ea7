package dev.heddle.sim.rpc;

import java.net.InetSocketAddress;
import org.apache.hadoop.ipc.RPC;

/** One of the manager's ports, and what its connections have met there. */
public final class Port {
    final InetSocketAddress address;
    final String protocol;
    final Identity identity;
    /** Until it has answered once, a failure means a wrong address rather than a restart. */
    boolean reached;

    long retries;

    public Port(InetSocketAddress address, Class<?> protocol, Identity identity) {
        this.identity = identity;
        this.address = address;
        this.protocol = RPC.getProtocolName(protocol);
    }

    public boolean wasReached() {
        return reached;
    }

    /** How many calls were sent again, after a lost connection or a refusal for overload. */
    public long retries() {
        return retries;
    }

    @Override
    public String toString() {
        return address.getHostString() + ":" + address.getPort();
    }
}
