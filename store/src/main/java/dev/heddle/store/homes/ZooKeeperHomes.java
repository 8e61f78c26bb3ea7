package dev.heddle.store.homes;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.heddle.cluster.id.ApplicationKey;
import dev.heddle.cluster.routing.Home;
import dev.heddle.store.StoreException;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.apache.curator.framework.CuratorFramework;
import org.apache.zookeeper.KeeperException;

/** Homes in ZooKeeper. The root holds the format's version, with a node for each series beneath it, and one for each home beneath those. */
public final class ZooKeeperHomes implements HomeStore {
    private final CuratorFramework zooKeeper;
    private final String root;

    /** The client has been started, and stays the caller's to close. */
    public ZooKeeperHomes(CuratorFramework zooKeeper, String root) {
        this.zooKeeper = zooKeeper;
        this.root = root;
        byte[] stored = attempt(() -> {
            try {
                zooKeeper
                        .create()
                        .creatingParentsIfNeeded()
                        .forPath(root, String.valueOf(VERSION).getBytes(UTF_8));
            } catch (KeeperException.NodeExistsException made) {
                // By an earlier router.
            }
            return zooKeeper.getData().forPath(root);
        });
        String text = new String(stored, UTF_8);
        int version = text.matches("\\d{1,9}") ? Integer.parseInt(text) : 0;
        if (version < 1) {
            throw new StoreException(
                    "%s in ZooKeeper is not a router's. It has not been changed. Set another heddle.zookeeper.path."
                            .formatted(root),
                    null);
        } else if (version > VERSION) {
            throw HomeStore.newer(root + " in ZooKeeper", version);
        }
    }

    @Override
    public boolean open(long series) {
        return attempt(() -> {
            try {
                zooKeeper.create().forPath(root + "/" + series, new byte[0]);
                return true;
            } catch (KeeperException.NodeExistsException taken) {
                return false;
            }
        });
    }

    /** A server that lags may lack a home that another router has just stored, so a miss is checked after a sync. */
    @Override
    public Optional<Home> find(ApplicationKey id) {
        return read(id).or(() -> attempt(() -> {
            // A session's calls are served in order, so the read waits for it.
            zooKeeper.sync().forPath(root);
            return read(id);
        }));
    }

    private Optional<Home> read(ApplicationKey id) {
        return attempt(() -> {
            try (DataInputStream in = new DataInputStream(
                    new ByteArrayInputStream(zooKeeper.getData().forPath(path(id))))) {
                return Optional.of(new Home(in.readUTF(), in.readUTF(), in.readUTF()));
            } catch (KeeperException.NoNodeException none) {
                return Optional.empty();
            }
        });
    }

    @Override
    public Home claim(ApplicationKey id, Home home) {
        Optional<Home> stored = attempt(() -> {
            ByteArrayOutputStream bytes = new ByteArrayOutputStream();
            try (DataOutputStream out = new DataOutputStream(bytes)) {
                out.writeUTF(home.cluster());
                out.writeUTF(home.user());
                out.writeUTF(home.reason());
                zooKeeper.create().forPath(path(id), bytes.toByteArray());
                return Optional.of(home);
            } catch (KeeperException.NodeExistsException | KeeperException.NoNodeException notStored) {
                return read(id);
            }
        });
        return stored.orElseThrow(() -> HomeStore.notOurs(id));
    }

    @Override
    public void forgetBefore(long series) {
        for (String name : attempt(() -> zooKeeper.getChildren().forPath(root))) {
            if (name.matches("\\d{1,18}") && Long.parseLong(name) < series) {
                attempt(() -> {
                    zooKeeper.delete().quietly().deletingChildrenIfNeeded().forPath(root + "/" + name);
                    return name;
                });
            }
        }
    }

    @Override
    public void close() {}

    private String path(ApplicationKey id) {
        return root + "/" + id.clusterTimestamp() + "/" + id.number();
    }

    private <T> T attempt(Callable<T> work) {
        try {
            return work.call();
        } catch (StoreException e) {
            throw e;
        } catch (Exception e) {
            if (e instanceof InterruptedException) {
                Thread.currentThread().interrupt();
            }
            throw new StoreException.Unreachable(
                    "The homes at %s in ZooKeeper cannot be used: %s. Check that it is up, and hadoop.zk.address."
                            .formatted(root, StoreException.causeOf(e)),
                    e);
        }
    }
}
