package dev.heddle.cluster.id;

/** A node's id: its host, and the port on which its agent starts containers. */
public record NodeKey(String host, int port) {
    @Override
    public String toString() {
        return host + ":" + port;
    }
}
