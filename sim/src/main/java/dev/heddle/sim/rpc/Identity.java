package dev.heddle.sim.rpc;

import dev.heddle.yarn.security.Login;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.io.UncheckedIOException;
import java.security.PrivilegedExceptionAction;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.security.SaslPropertiesResolver;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.jspecify.annotations.Nullable;

/** Who a swarm is. Under Kerberos it logs in as an agent would. Its users go by that principal too, unless the site makes it a proxy user. */
public final class Identity implements AutoCloseable {
    private final Map<String, String> protection;
    private final String managerService;
    private final @Nullable Login login;
    private final String ownUser;
    private final boolean isProxy;

    /** Throws a {@link dev.heddle.yarn.config.ConfigException} if the login fails. */
    public Identity(Login.Config config, Configuration hadoop) {
        protection = SaslPropertiesResolver.getInstance(hadoop).getDefaultProperties();
        managerService = hadoop.getTrimmed(YarnConfiguration.RM_PRINCIPAL, "").replaceFirst("[/@].*", "");
        login = config.isKerberos() ? Login.start(config, hadoop) : null;
        try {
            UserGroupInformation principal = login == null ? null : UserGroupInformation.getLoginUser();
            ownUser = principal == null ? System.getProperty("user.name") : principal.getUserName();
            isProxy = principal != null
                    && hadoop.get("hadoop.proxyuser.%s.hosts".formatted(principal.getShortUserName())) != null;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The name of its nodes. */
    public String ownUser() {
        return ownUser;
    }

    /** The name that a user's connection gives. Stock hands an unmanaged master's token only to a short name, which takes a proxy user. */
    String nameFor(String user) {
        return login == null || isProxy ? user : ownUser;
    }

    boolean hasTicket() {
        return login != null;
    }

    Map<String, String> protection() {
        return protection;
    }

    /** The first part of the manager's principal. */
    String managerService() {
        return managerService;
    }

    <T> T withTicket(PrivilegedExceptionAction<T> step) throws IOException {
        try {
            return UserGroupInformation.getLoginUser().doAs(step);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException();
        }
    }

    @Override
    public void close() {
        if (login != null) {
            login.close();
        }
    }
}
