package dev.heddle.manager.election;

import dev.heddle.store.StoreException;
import dev.heddle.yarn.config.ConfigException;
import dev.heddle.yarn.config.Setting;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.apache.curator.framework.AuthInfo;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.CuratorFrameworkFactory;
import org.apache.curator.framework.api.ACLProvider;
import org.apache.curator.framework.state.SessionConnectionStateErrorPolicy;
import org.apache.curator.retry.RetryOneTime;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.util.ZKUtil;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.data.ACL;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Builds the connection to ZooKeeper from Hadoop's settings for it. */
final class ZooKeeperClient {
    private static final Logger LOG = LoggerFactory.getLogger(ZooKeeperClient.class);

    private ZooKeeperClient() {}

    static CuratorFramework build(Election.Config config, int connectTimeoutMillis, Duration retry) {
        List<ACL> access = accessList(config);
        if (isOpen(access) && UserGroupInformation.isSecurityEnabled()) {
            LOG.warn(
                    "{}: whoever can reach ZooKeeper can read users' tokens there, and act as them. Name the managers alone, as in sasl:USER:rwcda.",
                    config.accessList().keyAndValue());
        }
        int sessionMillis = (int) config.session().toMillis();
        return CuratorFrameworkFactory.builder()
                .connectString(config.servers())
                .ensembleTracker(false)
                .zookeeperFactory(config.login().factory())
                .sessionTimeoutMs(sessionMillis)
                .connectionTimeoutMs(Math.min(sessionMillis, connectTimeoutMillis))
                // The journal and the election each try again themselves, for as long as it takes.
                .retryPolicy(new RetryOneTime((int) retry.toMillis()))
                .connectionStateErrorPolicy(new SessionConnectionStateErrorPolicy())
                .authorization(
                        parse(config.credentials(), ZKUtil::parseAuth, "scheme:secret, such as digest:user:password")
                                .stream()
                                .map(credential -> new AuthInfo(credential.getScheme(), credential.getAuth()))
                                .toList())
                .aclProvider(new ACLProvider() {
                    @Override
                    public List<ACL> getDefaultAcl() {
                        return access;
                    }

                    @Override
                    public List<ACL> getAclForPath(String path) {
                        return access;
                    }
                })
                .build();
    }

    /** Closes what was made while the site's access list was still open, since a node keeps the list that it was made with. */
    static void protect(CuratorFramework zooKeeper, Election.Config config) {
        List<ACL> access = accessList(config);
        try {
            if (!isOpen(access) && isOpen(zooKeeper.getACL().forPath(config.root()))) {
                protect(zooKeeper, config.root(), access);
                LOG.info("{} in ZooKeeper was open to all, and now has the site's access list", config.root());
            }
        } catch (KeeperException.NoAuthException | KeeperException.InvalidACLException e) {
            throw new ConfigException(
                    config.accessList().location(),
                    "%s cannot be applied to %s in ZooKeeper (%s). Give this manager all rights in it, and check its login."
                            .formatted(config.accessList().key(), config.root(), e.getMessage()));
        } catch (Exception e) {
            throw new StoreException.Unreachable(
                    "The access list of %s in ZooKeeper cannot be checked: %s."
                            .formatted(config.root(), e.getMessage()),
                    e);
        }
    }

    /** The root comes last, so work that is cut short is done again. */
    private static void protect(CuratorFramework zooKeeper, String path, List<ACL> access) throws Exception {
        try {
            for (String child : zooKeeper.getChildren().forPath(path)) {
                protect(zooKeeper, path + "/" + child, access);
            }
            if (isOpen(zooKeeper.getACL().forPath(path))) {
                zooKeeper.setACL().withACL(access).forPath(path);
            }
        } catch (KeeperException.NoNodeException gone) {
            // Another manager has left the election.
        }
    }

    private static List<ACL> accessList(Election.Config config) {
        return parse(config.accessList(), ZKUtil::parseACLs, "scheme:id:rights, such as world:anyone:rwcda");
    }

    private static boolean isOpen(List<ACL> access) {
        return access.stream().anyMatch(entry -> entry.getId().getScheme().equals("world"));
    }

    /** The refusal does not quote the value, which may hold a password. */
    private static <T> List<T> parse(Setting<String> setting, Function<String, List<T>> parser, String form) {
        try {
            return new ArrayList<>(parser.apply(ZKUtil.resolveConfIndirection(setting.value())));
        } catch (IOException | IllegalArgumentException e) {
            throw new ConfigException(
                    setting.location(),
                    "%s is not understood, or names a file that cannot be read. Write %s, or @FILE."
                            .formatted(setting.key(), form));
        }
    }
}
