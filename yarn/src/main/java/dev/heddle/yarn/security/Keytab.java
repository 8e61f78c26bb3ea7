package dev.heddle.yarn.security;

import dev.heddle.yarn.config.Setting;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.time.Instant;
import java.util.List;
import java.util.regex.Pattern;
import javax.security.auth.kerberos.KerberosPrincipal;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.CommonConfigurationKeysPublic;
import org.apache.hadoop.net.DNS;
import org.apache.hadoop.security.SecurityUtil;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.security.authentication.util.KerberosUtil;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A principal, which may hold {@code _HOST}, and the file with its keys. A failure to use them names the setting and the remedy. */
public record Keytab(Setting<String> principal, Setting<String> file) {
    static final String ANY_HOST = "0.0.0.0";

    private static final Logger LOG = LoggerFactory.getLogger(Keytab.class);

    /** The principal with its {@code _HOST} filled in. */
    String nameOn(String host, Configuration hadoop) {
        String network = hadoop.get(CommonConfigurationKeysPublic.HADOOP_SECURITY_DNS_INTERFACE_KEY);
        String nameServer = hadoop.get(CommonConfigurationKeysPublic.HADOOP_SECURITY_DNS_NAMESERVER_KEY);
        try {
            String machine =
                    host.equals(ANY_HOST) && network != null ? DNS.getDefaultHost(network, nameServer, true) : host;
            return new KerberosPrincipal(SecurityUtil.getServerPrincipal(principal.value(), machine)).getName();
        } catch (IOException e) {
            throw principal.invalid(
                    "this machine's name is not known (%s). Write it in place of _HOST.".formatted(cause(e)));
        } catch (IllegalArgumentException e) {
            throw principal.invalid("not a principal (%s). Write NAME/_HOST@REALM.".formatted(cause(e)));
        }
    }

    /** Java's login takes each of these faults for a missing password. */
    void requireKeys(String name) {
        Path path = Path.of(file.value());
        if (!Files.isRegularFile(path) || !Files.isReadable(path)) {
            throw file.invalid(
                    "no such file that %s can read. Export the keys of %s to it, and give it to that account."
                            .formatted(System.getProperty("user.name"), name));
        }
        List<String> held;
        try {
            held = List.of(KerberosUtil.getPrincipalNames(path.toString(), Pattern.compile(".*")));
            if (Files.getPosixFilePermissions(path).contains(PosixFilePermission.OTHERS_READ)) {
                LOG.warn("Every account can read {}, and so pass for this daemon. Run: chmod o-r {}", path, path);
            }
        } catch (IOException | RuntimeException e) {
            held = List.of();
        }
        if (held.isEmpty()) {
            throw file.invalid("not a keytab, or an empty one. Export the keys of %s to it.".formatted(name));
        }
        if (!held.contains(name)) {
            throw principal.invalid("%s has no key for %s, only for %s. Name one of those, or export this one's keys."
                    .formatted(
                            path,
                            name,
                            String.join(", ", held.stream().sorted().limit(10).toList())));
        }
    }

    UserGroupInformation logIn(String name) {
        try {
            return UserGroupInformation.loginUserFromKeytabAndReturnUGI(name, file.value());
        } catch (IOException e) {
            throw principal.invalid("%s cannot log in: %s".formatted(name, explain(e)));
        }
    }

    /** Java gives Kerberos's error codes only in the text of its messages. They are those of RFC 4120, section 7.5.9. */
    private String explain(IOException failure) {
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
            return "the KDC has another key for it (%s). Export its keys to %s again.".formatted(said, file.value());
        }
        if (all.matches("(?s).*(java\\.net\\.|Cannot locate KDC|Cannot get a KDC reply).*")) {
            return "the KDC cannot be reached (%s). Start it, or correct its address in krb5.conf.".formatted(said);
        }
        if (all.contains("No rules applied")) {
            return "no rule gives it a short name. Add one to hadoop.security.auth_to_local.";
        }
        return "%s. See the KDC's log.".formatted(said);
    }

    static String cause(Throwable failure) {
        Throwable root = ExceptionUtils.getRootCause(failure);
        return root.getMessage() == null ? root.getClass().getSimpleName() : root.getMessage();
    }
}
