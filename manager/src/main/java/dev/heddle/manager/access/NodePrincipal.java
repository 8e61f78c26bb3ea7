package dev.heddle.manager.access;

import dev.heddle.scheduler.reason.RefusedException;
import dev.heddle.yarn.config.Problem;
import dev.heddle.yarn.config.Settings;
import java.io.IOException;
import java.util.Optional;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.security.authentication.util.KerberosUtil;

/**
 * Who may speak as a node, and so be given the keys that sign containers' tokens. Stock checks this only with
 * {@code hadoop.security.authorization}; without that, any user with a ticket could register.
 *
 * @param written the agents' principal, in which {@code _HOST} stands for any host; if absent, a node is whoever has the manager's own short name
 */
public record NodePrincipal(Optional<String> written) {
    private static final String KEY = "yarn.nodemanager.principal";
    private static final String ANY_HOST = "/_HOST";

    public static NodePrincipal read(Settings site) {
        return new NodePrincipal(site.optionalText(KEY).value());
    }

    /** Without Kerberos, nobody's name is proven, and everybody passes. */
    boolean admits(UserGroupInformation caller) throws IOException {
        return !UserGroupInformation.isSecurityEnabled()
                || (caller.getAuthenticationMethod() == UserGroupInformation.AuthenticationMethod.KERBEROS
                        && matches(caller));
    }

    RefusedException refusal(UserGroupInformation caller) {
        return Gatekeeper.denied(
                "%s is not a node's principal. Log the agent in as %s, or correct %s in the manager's files."
                        .formatted(Problem.quote(caller.getUserName()), written.orElse("the manager's own user"), KEY));
    }

    private boolean matches(UserGroupInformation caller) throws IOException {
        if (written.isEmpty()) {
            return caller.getShortUserName()
                    .equals(UserGroupInformation.getLoginUser().getShortUserName());
        }
        String wanted = written.get().contains("@")
                ? written.get()
                : written.get() + "@" + KerberosUtil.getDefaultRealmProtected();
        String name = caller.getUserName();
        int slash = name.indexOf('/');
        int at = name.indexOf('@');
        return wanted.equals(name)
                || (0 < slash && slash < at && wanted.equals(name.substring(0, slash) + ANY_HOST + name.substring(at)));
    }
}
