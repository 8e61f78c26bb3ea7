package dev.heddle.store;

import java.io.IOException;
import java.util.Map;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.CuratorFrameworkFactory;
import org.apache.curator.retry.RetryOneTime;
import org.apache.curator.test.InstanceSpec;
import org.apache.curator.test.TestingServer;

/** A ZooKeeper server on loopback, and a client of it. */
public final class LocalZooKeeper implements AutoCloseable {
    private final TestingServer server;
    private final CuratorFramework client;

    public LocalZooKeeper() {
        try {
            server = new TestingServer(
                    new InstanceSpec(
                            null, -1, -1, -1, true, -1, -1, -1, Map.of("clientPortAddress", "127.0.0.1"), "127.0.0.1"),
                    true);
        } catch (Exception e) {
            throw new IllegalStateException(e);
        }
        client = CuratorFrameworkFactory.newClient(server.getConnectString(), new RetryOneTime(100));
        client.start();
    }

    public CuratorFramework client() {
        return client;
    }

    @Override
    public void close() throws IOException {
        client.close();
        server.close();
    }
}
