package dev.heddle.sim.swarm;

import dev.heddle.yarn.config.Setting;
import dev.heddle.yarn.config.Settings;
import dev.heddle.yarn.security.Login;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.CommonConfigurationKeysPublic;
import org.apache.hadoop.yarn.conf.YarnConfiguration;

/**
 * The manager that a swarm loads.
 *
 * @param macAlgorithm with which it signs tokens
 * @param login that of its agents
 */
public record Target(
        InetSocketAddress clients,
        InetSocketAddress masters,
        InetSocketAddress nodes,
        InetSocketAddress admins,
        String macAlgorithm,
        Login.Config login,
        Configuration hadoop) {
    public static Target read(Settings site) {

        return new Target(
                resolve(site, YarnConfiguration.RM_ADDRESS, YarnConfiguration.DEFAULT_RM_PORT),
                resolve(site, YarnConfiguration.RM_SCHEDULER_ADDRESS, YarnConfiguration.DEFAULT_RM_SCHEDULER_PORT),
                resolve(
                        site,
                        YarnConfiguration.RM_RESOURCE_TRACKER_ADDRESS,
                        YarnConfiguration.DEFAULT_RM_RESOURCE_TRACKER_PORT),
                resolve(site, YarnConfiguration.RM_ADMIN_ADDRESS, YarnConfiguration.DEFAULT_RM_ADMIN_PORT),
                site.text(
                                CommonConfigurationKeysPublic
                                        .HADOOP_SECURITY_SECRET_MANAGER_KEY_GENERATOR_ALGORITHM_KEY,
                                CommonConfigurationKeysPublic
                                        .HADOOP_SECURITY_SECRET_MANAGER_KEY_GENERATOR_ALGORITHM_DEFAULT)
                        .value(),
                Login.Config.read(site, YarnConfiguration.NM_PREFIX),
                site.hadoop());
    }

    private static InetSocketAddress resolve(Settings site, String key, int defaultPort) {
        Setting<InetSocketAddress> written = site.address(key, "0.0.0.0", defaultPort);
        InetSocketAddress address = new InetSocketAddress(
                written.value().getHostString(), written.value().getPort());
        if (address.isUnresolved()) {
            throw written.invalid("this host is not known here. Correct its name.");
        }
        return address.getAddress().isAnyLocalAddress()
                ? new InetSocketAddress(InetAddress.getLoopbackAddress(), address.getPort())
                : address;
    }
}
