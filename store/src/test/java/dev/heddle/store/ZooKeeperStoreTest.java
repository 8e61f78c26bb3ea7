package dev.heddle.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.InputStream;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.curator.framework.CuratorFramework;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ZooKeeperStoreTest extends StoreContract {
    private static final AtomicInteger ROOTS = new AtomicInteger();

    @AutoClose
    private static final LocalZooKeeper ZOOKEEPER = new LocalZooKeeper();

    private final CuratorFramework client = ZOOKEEPER.client();

    private final String root = "/state" + ROOTS.incrementAndGet();
    private final String fence = root + "-leader";

    @BeforeEach
    void lead() throws Exception {
        client.create().forPath(fence);
    }

    @Override
    Store open() {
        return new ZooKeeperStore(client, root, fence, Samples.TYPES);
    }

    private List<String> parts() throws Exception {
        return client.getChildren().forPath(root).stream()
                .sorted()
                .map(name -> root + "/" + name)
                .toList();
    }

    /** Each line of the fixture is a node's path below the root, and its data in Base64. Never replace it. */
    @Test
    void aStoreOfFormatOneOpens() throws Exception {
        try (InputStream fixture = getClass().getResourceAsStream("format-1/zookeeper.txt")) {
            for (String line : new String(fixture.readAllBytes(), UTF_8).lines().toList()) {
                String[] node = line.split("=", 2);
                client.create().forPath(root + node[0], Base64.getDecoder().decode(node[1]));
            }
        }
        assertThat(reload()).containsExactlyInAnyOrderElementsOf(Samples.ofFormatOne());
        commit(Samples.all());
        assertThat(reload()).containsExactlyInAnyOrderElementsOf(Samples.all());
        assertThat(client.getData().forPath(root)).asString(UTF_8).isEqualTo("heddle-store " + Format.VERSION);
    }

    @Test
    void aFormerLeaderCanChangeNothing() throws Exception {
        Store former = open();
        former.load();
        former.commit(List.of(Samples.application(1, "root.a")));
        client.delete().forPath(fence);

        assertThatThrownBy(() -> former.commit(List.of(new Change.Forget(Samples.id(1)))))
                .isInstanceOf(StoreException.Unreachable.class);
        assertThat(reload()).containsExactly(Samples.application(1, "root.a"));
    }

    @Test
    void theNumberOfChildrenStaysBounded() throws Exception {
        Store store = open();
        store.load();
        int commits = ZooKeeperStore.MAX_TAIL_PARTS + 50;
        for (int number = 1; number <= commits; number++) {
            store.commit(List.of(Samples.launch(number, 10)));
        }
        assertThat(parts()).hasSizeLessThan(100);
        assertThat(reload()).hasSize(commits);
    }

    @Test
    void aCommitThatWasCutShortIsPassedOver() throws Exception {
        commit(List.of(Samples.launch(1, 10)));
        commit(List.of(Samples.launch(2, 2 * ZooKeeperStore.PART_BYTES)));
        client.delete().forPath(parts().get(3));
        commit(List.of(Samples.launch(3, 10)));
        assertThat(reload()).containsExactlyInAnyOrder(Samples.launch(1, 10), Samples.launch(3, 10));
    }

    @Test
    void aMissingEntryIsDamage() throws Exception {
        commit(List.of(Samples.launch(1, 10)));
        commit(List.of(Samples.launch(2, 10)));
        client.delete().forPath(parts().get(0));
        assertThatThrownBy(this::reload).hasMessageContainingAll(root, "entry 1 is missing", "has not been changed");
    }

    @Test
    void aNewerFormatIsRefused() throws Exception {
        client.create().forPath(root, ("heddle-store " + (Format.VERSION + 1)).getBytes(UTF_8));
        assertThatThrownBy(this::reload)
                .hasMessageContainingAll(root, "format " + (Format.VERSION + 1), "newer Heddle");
    }
}
