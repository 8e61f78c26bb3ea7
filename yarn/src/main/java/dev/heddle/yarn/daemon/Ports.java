package dev.heddle.yarn.daemon;

import dev.heddle.yarn.config.ConfigException;
import dev.heddle.yarn.config.Settings;
import dev.heddle.yarn.rpc.Port;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.security.token.SecretManager;
import org.jspecify.annotations.Nullable;

/** Binds a daemon's RPC ports, and keeps the site's {@code hadoop-policy.xml} in force on those that are open. */
public final class Ports {
    private final Settings site;
    private final boolean checksAccess;
    private final Set<Port> open = ConcurrentHashMap.newKeySet();

    public Ports(Settings site, boolean checksAccess) {
        this.site = site;
        this.checksAccess = checksAccess;
    }

    public Port bind(
            Port.Config config, List<Port.Protocol> protocols, @Nullable SecretManager<?> tokens, Parts owner) {
        Port port = owner.own(Port.bind(config, protocols, site.hadoop(), tokens));
        open.add(port);
        owner.own(() -> open.remove(port));
        if (checksAccess) {
            port.admit(policy(site));
        }
        return port;
    }

    public List<Class<?>> protocols() {
        return open.stream()
                .flatMap(port -> port.protocols().stream())
                .<Class<?>>map(Port.Protocol::type)
                .toList();
    }

    public void readmit(Settings now) {
        if (!checksAccess) {
            throw new ConfigException(
                    "Protocols' access lists are off. Set hadoop.security.authorization to true, and restart the manager.");
        }
        Configuration policy = policy(now);
        open.forEach(port -> port.admit(policy));
    }

    private static Configuration policy(Settings site) {
        return site.under("hadoop-policy.xml").hadoop();
    }
}
