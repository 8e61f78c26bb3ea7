package dev.heddle.yarn.security;

import dev.heddle.yarn.config.ConfigException;
import dev.heddle.yarn.config.Setting;
import dev.heddle.yarn.config.Settings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.security.PrivilegedAction;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import javax.security.auth.Subject;
import javax.security.auth.kerberos.KerberosPrincipal;
import javax.security.auth.kerberos.KerberosTicket;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.CommonConfigurationKeysPublic;
import org.apache.hadoop.net.DNS;
import org.apache.hadoop.security.SecurityUtil;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.security.authentication.util.KerberosUtil;
import org.apache.hadoop.security.authentication.util.SubjectUtil;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Who a daemon is. Under Kerberos it logs the whole process in from a keytab, and a thread of its own keeps that fresh. */
public final class Login implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Login.class);
    private static final String AUTHENTICATION = CommonConfigurationKeysPublic.HADOOP_SECURITY_AUTHENTICATION;
    private static final String ANY_HOST = "0.0.0.0";
    private static final List<String> PROTECTIONS = List.of("authentication", "integrity", "privacy");
    private static final Duration SLOWEST_RETRY = Duration.ofSeconds(30);

    /** A principal, which may hold {@code _HOST}, and the file with its keys. */
    public record Keytab(Setting<String> principal, Setting<String> file) {}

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
        return start(config, hadoop, ANY_HOST);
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
        String principal = principal(keytab.principal(), hadoop, host);
        requireKeys(keytab, principal);
        UserGroupInformation user = logIn(keytab, principal);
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
                            .formatted(cause(e)));
        }
        SecurityUtil.setConfiguration(hadoop);
    }

    private static String principal(Setting<String> written, Configuration hadoop, String host) {
        String network = hadoop.get(CommonConfigurationKeysPublic.HADOOP_SECURITY_DNS_INTERFACE_KEY);
        String nameServer = hadoop.get(CommonConfigurationKeysPublic.HADOOP_SECURITY_DNS_NAMESERVER_KEY);
        try {
            String name =
                    host.equals(ANY_HOST) && network != null ? DNS.getDefaultHost(network, nameServer, true) : host;
            return new KerberosPrincipal(SecurityUtil.getServerPrincipal(written.value(), name)).getName();
        } catch (IOException e) {
            throw written.invalid(
                    "this machine's name is not known (%s). Write it in place of _HOST.".formatted(cause(e)));
        } catch (IllegalArgumentException e) {
            throw written.invalid("not a principal (%s). Write NAME/_HOST@REALM.".formatted(cause(e)));
        }
    }

    /** Java's login takes each of these faults for a missing password. */
    private static void requireKeys(Keytab keytab, String principal) {
        Path file = Path.of(keytab.file().value());
        if (!Files.isRegularFile(file) || !Files.isReadable(file)) {
            throw keytab.file()
                    .invalid("no such file that %s can read. Export the keys of %s to it, and give it to that account."
                            .formatted(System.getProperty("user.name"), principal));
        }
        List<String> held;
        try {
            held = List.of(KerberosUtil.getPrincipalNames(file.toString(), Pattern.compile(".*")));
            if (Files.getPosixFilePermissions(file).contains(PosixFilePermission.OTHERS_READ)) {
                LOG.warn("Every account can read {}, and so pass for this daemon. Run: chmod o-r {}", file, file);
            }
        } catch (IOException | RuntimeException e) {
            held = List.of();
        }
        if (held.isEmpty()) {
            throw keytab.file()
                    .invalid("not a keytab, or an empty one. Export the keys of %s to it.".formatted(principal));
        }
        if (!held.contains(principal)) {
            throw keytab.principal()
                    .invalid("%s has no key for %s, only for %s. Name one of those, or export this one's keys."
                            .formatted(
                                    file,
                                    principal,
                                    String.join(
                                            ", ",
                                            held.stream().sorted().limit(10).toList())));
        }
    }

    private static UserGroupInformation logIn(Keytab keytab, String principal) {
        try {
            return UserGroupInformation.loginUserFromKeytabAndReturnUGI(
                    principal, keytab.file().value());
        } catch (IOException e) {
            throw keytab.principal().invalid("%s cannot log in: %s".formatted(principal, explain(e, keytab)));
        }
    }

    /** Java gives Kerberos's error codes only in the text of its messages. They are those of RFC 4120, section 7.5.9. */
    private static String explain(IOException failure, Keytab keytab) {
        String said = cause(failure);
        String all = ExceptionUtils.getThrowableList(failure).toString();
        if (all.contains("(37)")) {
            return "this machine's clock and the KDC's are too far apart (%s). Synchronise them; it is %s here."
                    .formatted(said, Instant.now());
        }
        if (all.contains("(6)")) {
            return "the KDC does not know it (%s). Create it there, or name another.".formatted(said);
        }
        if (all.matches("(?s).*(\\((24|31)\\)|Checksum failed).*")) {
            return "the KDC has another key for it (%s). Export its keys to %s again."
                    .formatted(said, keytab.file().value());
        }
        if (all.matches("(?s).*(java\\.net\\.|Cannot locate KDC|Cannot get a KDC reply).*")) {
            return "the KDC cannot be reached (%s). Start it, or correct its address in krb5.conf.".formatted(said);
        }
        if (all.contains("No rules applied")) {
            return "no rule gives it a short name. Add one to hadoop.security.auth_to_local.";
        }
        return "%s. See the KDC's log.".formatted(said);
    }

    private static String cause(Throwable failure) {
        Throwable root = ExceptionUtils.getRootCause(failure);
        return root.getMessage() == null ? root.getClass().getSimpleName() : root.getMessage();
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
                    life = life(logIn(keytab, principal));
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
