package dev.heddle.yarn.security;

import dev.heddle.yarn.config.ConfigException;
import dev.heddle.yarn.config.Setting;
import dev.heddle.yarn.config.Settings;
import java.io.IOException;
import java.security.PrivilegedAction;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import javax.security.auth.Subject;
import javax.security.auth.kerberos.KerberosTicket;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.CommonConfigurationKeysPublic;
import org.apache.hadoop.security.SecurityUtil;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.security.authentication.util.SubjectUtil;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Who a daemon is. Under Kerberos it logs the whole process in from a keytab, and a thread of its own keeps that fresh. */
public final class Login implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Login.class);
    private static final String AUTHENTICATION = CommonConfigurationKeysPublic.HADOOP_SECURITY_AUTHENTICATION;
    private static final List<String> PROTECTIONS = List.of("authentication", "integrity", "privacy");
    private static final Duration SLOWEST_RETRY = Duration.ofSeconds(30);

    /**
     * How a daemon logs in.
     *
     * @param keytab present under Kerberos
     */
    public record Config(Setting<String> authentication, Optional<Keytab> keytab) {
        /**
         * Opens no socket and no keytab.
         *
         * @param daemon the start of its keys, such as {@code yarn.nodemanager.}
         */
        public static Config read(Settings site, String daemon) {
            return read(site, daemon + "principal", daemon + "keytab");
        }

        /** For a daemon whose two keys are not spelt like the others'. */
        public static Config read(Settings site, String principalKey, String keytabKey) {
            Setting<String> authentication = site.text(AUTHENTICATION, "simple");
            Setting<String> principal = site.text(principalKey, "");
            Setting<String> file = site.text(keytabKey, "/etc/krb5.keytab");
            Setting<List<String>> protection = site.list("hadoop.rpc.protection", "authentication");
            if (!protection.value().stream().allMatch(each -> PROTECTIONS.contains(each.toLowerCase(Locale.ROOT)))) {
                throw protection.invalid("no such protection. Write authentication, integrity or privacy.");
            }
            if (authentication.value().equalsIgnoreCase("simple")) {
                return new Config(authentication, Optional.empty());
            }
            if (!authentication.value().equalsIgnoreCase("kerberos")) {
                throw authentication.invalid("no such kind of authentication. Write simple or kerberos.");
            }
            if (principal.value().isEmpty()) {
                throw authentication.invalid("the daemon has no principal, and will not run open. Set %s and %s."
                        .formatted(principal.key(), file.key()));
            }
            return new Config(authentication, Optional.of(new Keytab(principal, file)));
        }

        public boolean isKerberos() {
            return keytab.isPresent();
        }
    }

    private final @Nullable Thread renewer;

    private Login(@Nullable Thread renewer) {
        this.renewer = renewer;
    }

    /** As a NodeManager does, this takes {@code _HOST} for the machine's own name. */
    public static Login start(Config config, Configuration hadoop) {
        return start(config, hadoop, Keytab.ANY_HOST);
    }

    /**
     * Tells Hadoop's libraries how this process authenticates, and logs in. Call it before any socket is opened.
     *
     * @param host what {@code _HOST} stands for; the machine's own name if it is {@code 0.0.0.0}
     * @throws ConfigException with the cause and the remedy, if the login fails
     */
    public static Login start(Config config, Configuration hadoop, String host) {
        configure(config.authentication(), hadoop);
        if (config.keytab().isEmpty()) {
            return new Login(null);
        }
        Keytab keytab = config.keytab().get();
        String principal = keytab.nameOn(host, hadoop);
        keytab.requireKeys(principal);
        UserGroupInformation user = keytab.logIn(principal);
        UserGroupInformation.setLoginUser(user);
        LOG.info("Logged in as {} from {}", principal, keytab.file().value());
        Thread renewer = new Thread(() -> keepFresh(user, keytab, principal), "heddle-login");
        renewer.setDaemon(true);
        renewer.start();
        return new Login(renewer);
    }

    /**
     * For a command, which is whoever ran {@code kinit}, or holds the tokens of the container that it runs in.
     *
     * @throws ConfigException if Kerberos is asked for and this machine is not set up for it
     */
    public static void configure(Settings site) {
        configure(site.text(AUTHENTICATION, "simple"), site.hadoop());
    }

    /** Left alone, each of these would read its own configuration from the class path. */
    private static void configure(Setting<String> authentication, Configuration hadoop) {
        try {
            UserGroupInformation.setConfiguration(hadoop);
        } catch (RuntimeException e) {
            throw authentication.invalid(
                    "Hadoop cannot be set up for it (%s). Check default_realm in krb5.conf, and hadoop.security.auth_to_local."
                            .formatted(Keytab.cause(e)));
        }
        SecurityUtil.setConfiguration(hadoop);
    }

    /**
     * Hadoop's own renewer logs out before it logs in, and gives up for good if the KDC is then down. Here a trial comes
     * first, so an outage costs nothing until the ticket ends, and the keys that check callers' tickets are never dropped.
     */
    private static void keepFresh(UserGroupInformation user, Keytab keytab, String principal) {
        try {
            Duration life = life(user);
            Duration pause = life.multipliedBy(4).dividedBy(5);
            while (true) {
                TimeUnit.MILLISECONDS.sleep(Math.max(1000, pause.toMillis()));
                try {
                    life = life(keytab.logIn(principal));
                    user.forceReloginFromKeytab();
                    pause = life.multipliedBy(4).dividedBy(5);
                    LOG.info("Renewed the login of {}", principal);
                } catch (ConfigException | IOException e) {
                    pause = life.dividedBy(20).compareTo(SLOWEST_RETRY) < 0 ? life.dividedBy(20) : SLOWEST_RETRY;
                    LOG.warn("The login is not renewed, and will be tried again. {}", e.getMessage());
                }
            }
        } catch (InterruptedException closed) {
            Thread.currentThread().interrupt();
        }
    }

    private static Duration life(UserGroupInformation user) {
        Subject subject = user.doAs((PrivilegedAction<Subject>) SubjectUtil::current);
        synchronized (subject.getPrivateCredentials()) {
            return subject.getPrivateCredentials(KerberosTicket.class).stream()
                    .map(ticket ->
                            Duration.between(Instant.now(), ticket.getEndTime().toInstant()))
                    .min(Duration::compareTo)
                    .orElse(Duration.ZERO);
        }
    }

    /** Stops renewing. The login stays, for whatever is still being wound up. */
    @Override
    public void close() {
        if (renewer != null) {
            renewer.interrupt();
        }
    }
}
