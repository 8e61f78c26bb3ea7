package dev.heddle.yarn.security;

import dev.heddle.yarn.config.ConfigException;
import dev.heddle.yarn.config.Settings;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.security.Groups;
import org.apache.hadoop.security.SecurityUtil;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.security.authorize.AuthorizationException;
import org.apache.hadoop.security.authorize.ProxyUsers;

/** How Hadoop's RPC server tells who a caller is, and whom it may speak for. Hadoop keeps these for the whole process. */
public final class Identities {
    private static final String OWN_PROXY_USERS = "yarn.resourcemanager.proxyuser.";

    private Identities() {}

    public static void honour(Settings site) {
        site.keysUnder(OWN_PROXY_USERS).forEach(site::honour);
    }

    /** Refuses unless the site lets {@code actor} speak for {@code user} from that address. */
    public static void requireProxy(String actor, String user, String from) throws AuthorizationException {
        ProxyUsers.authorize(
                UserGroupInformation.createProxyUser(user, UserGroupInformation.createRemoteUser(actor)), from);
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

    /**
     * Also replaces Hadoop's own group mapping, by which it checks proxy users and service-level lists. Left alone, that is
     * made from the class path, by the first access list that is parsed. Callers that are connected keep their names.
     */
    public static void refreshNames(Settings site) {
        Configuration hadoop = site.hadoop();
        // No edit of the files may open a running manager.
        SecurityUtil.setAuthenticationMethod(
                UserGroupInformation.isSecurityEnabled()
                        ? UserGroupInformation.AuthenticationMethod.KERBEROS
                        : UserGroupInformation.AuthenticationMethod.SIMPLE,
                hadoop);
        try {
            Groups.getUserToGroupsMappingServiceWithLoadedConfiguration(hadoop);
            UserGroupInformation.setConfiguration(hadoop);
        } catch (RuntimeException e) {
            throw new ConfigException(
                    "hadoop.security.auth_to_local or hadoop.security.group.mapping is not understood (%s). Correct it."
                            .formatted(ExceptionUtils.getRootCause(e).getMessage()),
                    e);
        }
    }
}
