package dev.heddle.cluster.model;

import dev.heddle.cluster.id.NodeKey;

/** Where a node is. One instance serves all of its containers. */
public record NodeAddress(NodeKey id, int httpPort, String rack) {
    public String httpAddress() {
        return id.host() + ":" + httpPort;
    }
}
