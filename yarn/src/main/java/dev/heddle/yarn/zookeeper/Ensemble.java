package dev.heddle.yarn.zookeeper;

import dev.heddle.yarn.config.ConfigException;
import dev.heddle.yarn.config.Setting;
import dev.heddle.yarn.config.Settings;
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

/** The site's ZooKeeper, by Hadoop's settings for it. */
public record Ensemble(
        String servers,
        Duration session,
        Setting<String> accessList,
        Setting<String> credentials,
        ZooKeeperLogin login) {
    /** One part of a path. */
    public static final String NAME = "[\\w-][\\w.-]{0,127}";

    private static final Logger LOG = LoggerFactory.getLogger(Ensemble.class);

    /** Opens no socket. What needs it is named in the refusal if the site has none. */
    public static Ensemble read(Settings site, String neededBy) {
        Setting<List<String>> own = site.list("yarn.resourcemanager.zk-address");
        Setting<List<String>> shared = site.list("hadoop.zk.address");
        if (own.value().isEmpty() && shared.value().isEmpty()) {
            throw shared.invalid(neededBy + " needs ZooKeeper. List its servers as host:port,host:port.");
        }
        return new Ensemble(
                String.join(",", (own.value().isEmpty() ? shared : own).value()),
                site.millis("hadoop.zk.timeout-ms", 10_000)
                        .atLeast(100)
                        .atMost(Integer.MAX_VALUE)
                        .value(),
                site.text("hadoop.zk.acl", "world:anyone:rwcda"),
                site.text("hadoop.zk.auth", ""),
                ZooKeeperLogin.read(site));
    }

    /** The node beneath which Heddle keeps everything. */
    public static String parent(Settings site) {
        Setting<String> parent = site.text("heddle.zookeeper.path", "/heddle");
        if (!parent.value().matches("(/" + NAME + ")++")) {
            throw parent.invalid("this is not a ZooKeeper path. Write one such as /heddle.");
        }
        return parent.value();
    }

    /** It has yet to be started. */
    public CuratorFramework client(int connectTimeoutMillis, Duration retry) {
        List<ACL> access = rights();
        if (isOpen(access) && UserGroupInformation.isSecurityEnabled()) {
            LOG.warn(
                    "{}: whoever can reach ZooKeeper can read users' tokens there, and act as them. Name the managers alone, as in sasl:USER:rwcda.",
                    accessList.keyAndValue());
        }
        int sessionMillis = (int) session.toMillis();
        return CuratorFrameworkFactory.builder()
                .connectString(servers)
                .ensembleTracker(false)
                .zookeeperFactory(login.factory())
                .sessionTimeoutMs(sessionMillis)
                .connectionTimeoutMs(Math.min(sessionMillis, connectTimeoutMillis))
                // Callers try again themselves, for as long as it takes.
                .retryPolicy(new RetryOneTime((int) retry.toMillis()))
                .connectionStateErrorPolicy(new SessionConnectionStateErrorPolicy())
                .authorization(
                        parse(credentials, ZKUtil::parseAuth, "scheme:secret, such as digest:user:password").stream()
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
    public void protect(CuratorFramework zooKeeper, String root) throws IOException {
        List<ACL> access = rights();
        try {
            if (!isOpen(access) && isOpen(zooKeeper.getACL().forPath(root))) {
                protect(zooKeeper, root, access);
                LOG.info("{} in ZooKeeper was open to all, and now has the site's access list", root);
            }
        } catch (KeeperException.NoAuthException | KeeperException.InvalidACLException e) {
            throw new ConfigException(
                    accessList.location(),
                    "%s cannot be applied to %s in ZooKeeper (%s). Give this daemon all rights in it, and check its login."
                            .formatted(accessList.key(), root, e.getMessage()));
        } catch (Exception e) {
            throw new IOException(
                    "The access list of %s in ZooKeeper cannot be checked: %s.".formatted(root, e.getMessage()), e);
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

    private List<ACL> rights() {
        return parse(accessList, ZKUtil::parseACLs, "scheme:id:rights, such as world:anyone:rwcda");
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
