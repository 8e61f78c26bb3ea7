package dev.heddle.yarn.zookeeper;

import dev.heddle.yarn.config.Setting;
import dev.heddle.yarn.config.Settings;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import javax.security.auth.login.LoginContext;
import javax.security.auth.login.LoginException;
import org.apache.curator.utils.ZookeeperFactory;
import org.apache.hadoop.security.SecurityUtil;
import org.apache.hadoop.security.SecurityUtil.TruststoreKeystore;
import org.apache.hadoop.security.authentication.util.JaasConfiguration;
import org.apache.hadoop.util.curator.ZKCuratorManager.HadoopZookeeperFactory;

/**
 * How a daemon proves itself to ZooKeeper, and ZooKeeper to it, under Hadoop's keys. A {@code Client} entry in Java's own
 * login configuration goes before the principal and the keytab.
 *
 * @param server the first part of ZooKeeper's own principal
 * @param stores present if the connection uses TLS
 */
public record ZooKeeperLogin(
        Optional<String> server,
        Setting<Optional<String>> principal,
        Setting<Optional<String>> keytab,
        Optional<TruststoreKeystore> stores) {
    private static final String KEYS = "hadoop.zk.";

    static ZooKeeperLogin read(Settings site) {
        Setting<Optional<String>> principal = site.optionalText(KEYS + "kerberos.principal");
        Setting<Optional<String>> keytab = site.optionalText(KEYS + "kerberos.keytab");
        if (principal.value().isPresent() != keytab.value().isPresent()) {
            throw (principal.value().isPresent() ? keytab : principal)
                    .invalid("a login to ZooKeeper needs both %s and %s. Set this one too."
                            .formatted(principal.key(), keytab.key()));
        }
        return new ZooKeeperLogin(
                site.optionalText(KEYS + "server.principal").value(), principal, keytab, stores(site));
    }

    private static Optional<TruststoreKeystore> stores(Settings site) {
        Setting<Boolean> shared = site.flag(KEYS + "ssl.enabled", false);
        if (!site.flag("yarn.resourcemanager.zk-client-ssl.enabled", false).value() && !shared.value()) {
            return Optional.empty();
        }
        for (String ending :
                List.of("keystore.location", "keystore.password", "truststore.location", "truststore.password")) {
            Setting<String> part = site.text(KEYS + "ssl." + ending, "");
            if (part.value().isEmpty()) {
                throw part.invalid(
                        "TLS to ZooKeeper needs a key store and a trust store, each with its password. Set this key.");
            }
        }
        return Optional.of(new TruststoreKeystore(site.hadoop()));
    }

    /** Tries the login, since ZooKeeper's client would log a failure and go on as nobody. */
    ZookeeperFactory factory() {
        principal.value().ifPresent(this::tryLogin);
        return new HadoopZookeeperFactory(
                server.orElse(null),
                principal.value().orElse(null),
                keytab.value().orElse(null),
                stores.isPresent(),
                stores.orElse(null));
    }

    private void tryLogin(String written) {
        String entry = HadoopZookeeperFactory.JAAS_CLIENT_ENTRY;
        String file = keytab.value().orElseThrow();
        try {
            LoginContext trial = new LoginContext(
                    entry,
                    null,
                    null,
                    new JaasConfiguration(entry, SecurityUtil.getServerPrincipal(written, ""), file));
            trial.login();
            trial.logout();
        } catch (LoginException | IOException e) {
            throw principal.invalid(
                    "it cannot log in from %s (%s). Check that the file is readable and has its key, and that the KDC is up."
                            .formatted(file, String.valueOf(e.getMessage()).strip()));
        }
    }
}
