package dev.heddle.store.homes;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.heddle.store.LocalZooKeeper;
import java.util.UUID;
import org.apache.curator.framework.CuratorFramework;
import org.junit.jupiter.api.AutoClose;

class ZooKeeperHomesTest extends HomeStoreContract {
    @AutoClose
    private static final LocalZooKeeper ZOOKEEPER = new LocalZooKeeper();

    private final CuratorFramework client = ZOOKEEPER.client();

    private final String root = "/" + UUID.randomUUID();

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
