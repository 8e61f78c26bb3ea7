package dev.heddle.sim.rpc;

import dev.heddle.yarn.security.Login;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.security.PrivilegedExceptionAction;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.security.SaslPropertiesResolver;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.jspecify.annotations.Nullable;

/** Who a swarm is. Under Kerberos it logs in as an agent would, and its nodes and its users all go by that principal. */
public final class Identity implements AutoCloseable {
    private final Map<String, String> protection;
    private final String managerService;
    private final @Nullable Login login;

    /** Throws a {@link dev.heddle.yarn.config.ConfigException} if the login fails. */
    public Identity(Login.Config config, Configuration hadoop) {
        protection = SaslPropertiesResolver.getInstance(hadoop).getDefaultProperties();
        managerService = hadoop.getTrimmed(YarnConfiguration.RM_PRINCIPAL, "").replaceFirst("[/@].*", "");
        login = config.isKerberos() ? Login.start(config, hadoop) : null;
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
