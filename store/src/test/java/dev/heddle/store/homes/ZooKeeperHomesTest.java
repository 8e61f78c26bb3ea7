package dev.heddle.store.homes;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.util.Map;
import java.util.UUID;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.CuratorFrameworkFactory;
import org.apache.curator.retry.RetryOneTime;
import org.apache.curator.test.InstanceSpec;
import org.apache.curator.test.TestingServer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;

class ZooKeeperHomesTest extends HomeStoreContract {
    private static TestingServer server;
    private static CuratorFramework client;

    private final String root = "/" + UUID.randomUUID();

    @BeforeAll
    static void start() throws Exception {
        server = new TestingServer(
                new InstanceSpec(
                        null, -1, -1, -1, true, -1, -1, -1, Map.of("clientPortAddress", "127.0.0.1"), "127.0.0.1"),
                true);
        client = CuratorFrameworkFactory.newClient(server.getConnectString(), new RetryOneTime(100));
        client.start();
    }

    @AfterAll
    static void stop() throws IOException {
        client.close();
        server.close();
    }

    @Override
    HomeStore open() {
        return new ZooKeeperHomes(client, root);
    }

    @Override
    void writeVersion(int version) throws Exception {
        client.setData().forPath(root, String.valueOf(version).getBytes(UTF_8));
    }

    @Override
    void writeFormatOne() throws Exception {
        client.create()
                .creatingParentsIfNeeded()
                .forPath(root + "/100/1", "\0\4east\0\3ana\0\10a reason".getBytes(UTF_8));
        writeVersion(1);
    }
}
