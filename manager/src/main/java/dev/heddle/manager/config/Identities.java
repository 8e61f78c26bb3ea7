package dev.heddle.manager.config;

import dev.heddle.yarn.config.ConfigException;
import dev.heddle.yarn.config.Settings;
import java.io.IOException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.security.HadoopKerberosName;
import org.apache.hadoop.security.authorize.ProxyUsers;

/** How Hadoop's RPC server tells who a caller is, and whom it may speak for. Hadoop keeps these for the whole process. */
public final class Identities {
    private static final String OWN_PROXY_USERS = "yarn.resourcemanager.proxyuser.";

    private Identities() {}

    static void honour(Settings site) {
        site.keysUnder(OWN_PROXY_USERS).forEach(site::honour);
    }

    /** The manager's own keys go over those that all of Hadoop shares. */
    public static void refreshProxyUsers(Settings site) {
        Configuration hadoop = site.hadoop();
        hadoop.getPropsWithPrefix(OWN_PROXY_USERS)
                .forEach((ending, value) -> hadoop.set(ProxyUsers.CONF_HADOOP_PROXYUSER + "." + ending, value));
        try {
            ProxyUsers.refreshSuperUserGroupsConfiguration(hadoop);
        } catch (IllegalArgumentException e) {
            throw new ConfigException(
                    "The proxy users' keys are not understood (%s). Correct their hosts.".formatted(e.getMessage()), e);
        }
    }

    /** Callers that are connected keep the names that they have. */
    public static void refreshNameRules(Settings site) {
        try {
            HadoopKerberosName.setConfiguration(site.hadoop());
        } catch (IOException | IllegalArgumentException e) {
            throw site.text("hadoop.security.auth_to_local", "DEFAULT")
                    .invalid("the rules are not understood (%s). Correct them.".formatted(e.getMessage()));
        }
    }
}
