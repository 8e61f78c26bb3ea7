package dev.heddle.manager.election;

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
import org.apache.hadoop.util.ZKUtil;
import org.apache.zookeeper.data.ACL;

/** Builds the connection to ZooKeeper from Hadoop's settings for it. */
final class ZooKeeperClient {
    private ZooKeeperClient() {}

    static CuratorFramework build(Election.Config config, int connectTimeoutMillis, Duration retry) {
        List<ACL> access =
                parse(config.accessList(), ZKUtil::parseACLs, "scheme:id:rights, such as world:anyone:rwcda");
        int sessionMillis = (int) config.session().toMillis();
        return CuratorFrameworkFactory.builder()
                .connectString(config.servers())
                .ensembleTracker(false)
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
