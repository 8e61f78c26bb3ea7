package dev.heddle.yarn.security;

import dev.heddle.yarn.config.Setting;
import java.io.File;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.security.PrivilegedActionException;
import java.security.PrivilegedExceptionAction;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import javax.security.auth.Subject;
import javax.security.auth.kerberos.KerberosPrincipal;
import javax.security.auth.kerberos.KeyTab;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.hadoop.security.AccessControlException;
import org.apache.hadoop.security.SecurityUtil;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.security.authentication.util.KerberosUtil;
import org.ietf.jgss.GSSContext;
import org.ietf.jgss.GSSCredential;
import org.ietf.jgss.GSSException;
import org.ietf.jgss.GSSManager;
import org.ietf.jgss.GSSName;
import org.ietf.jgss.Oid;

/** Kerberos over HTTP (RFC 4559). Hadoop's own filter needs another servlet API than Heddle's server has. Any thread may call it. */
public final class Spnego {
    public static final String SCHEME = "Negotiate";

    /** The principal may be {@code *}, for every HTTP principal of the keytab. */
    public record Config(Setting<String> principal, Setting<String> keytab) {}

    /** The reply lets the caller check the server in turn. */
    record Accepted(String principal, Optional<String> reply) {}

    private final Subject subject = new Subject();

    /**
     * Reads the keytab.
     *
     * @param host stands for {@code _HOST}
     */
    Spnego(Config config, String host) {
        List<String> held;
        String wanted;
        try {
            held = List.of(KerberosUtil.getPrincipalNames(config.keytab().value(), Pattern.compile(".*")));
            wanted = SecurityUtil.getServerPrincipal(config.principal().value(), named(host));
        } catch (IOException | RuntimeException e) {
            throw config.keytab()
                    .invalid("this keytab cannot be read (%s). Check its path and permissions."
                            .formatted(e.getMessage()));
        }
        List<String> principals = held.stream()
                .filter(name -> wanted.equals("*")
                        ? name.startsWith("HTTP/")
                        : name.equals(wanted) || name.startsWith(wanted + "@"))
                .toList();
        if (principals.isEmpty()) {
            throw config.principal()
                    .invalid("%s has no key for %s. It has: %s. Name one of those, or add the key."
                            .formatted(config.keytab().value(), wanted, String.join(", ", held)));
        }
        for (String name : principals) {
            KerberosPrincipal principal = new KerberosPrincipal(name);
            subject.getPrincipals().add(principal);
            subject.getPrivateCredentials()
                    .add(KeyTab.getInstance(principal, new File(config.keytab().value())));
        }
    }

    /** The {@code Authorization} header for one request to that host, as Hadoop's current user. */
    public static String authorization(String host) throws IOException {
        try {
            return UserGroupInformation.getCurrentUser().doAs((PrivilegedExceptionAction<String>) () -> {
                GSSManager manager = GSSManager.getInstance();
                GSSName service = manager.createName(
                        KerberosUtil.getServicePrincipal("HTTP", named(host)), KerberosUtil.NT_GSS_KRB5_PRINCIPAL_OID);
                GSSContext context = manager.createContext(
                        service, KerberosUtil.GSS_SPNEGO_MECH_OID, null, GSSContext.DEFAULT_LIFETIME);
                try {
                    return header(context.initSecContext(new byte[0], 0, 0));
                } catch (GSSException e) {
                    throw new IOException(
                            "No Kerberos ticket for %s (%s). Run kinit.".formatted(service, e.getMessage()), e);
                } finally {
                    context.dispose();
                }
            });
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException();
        }
    }

    /** Kerberos takes one round, so an exchange that needs more is refused. */
    Accepted accept(String authorization) throws AccessControlException {
        try {
            byte[] token = Base64.getDecoder()
                    .decode(authorization.substring(SCHEME.length()).strip());
            return Subject.doAs(subject, (PrivilegedExceptionAction<Accepted>) () -> accept(token));
        } catch (PrivilegedActionException | RuntimeException e) {
            throw new AccessControlException(
                    "The Kerberos ticket is refused: %s. Run kinit, and check the host's name and the clock."
                            .formatted(ExceptionUtils.getRootCause(e).getMessage()));
        }
    }

    private static Accepted accept(byte[] token) throws GSSException {
        GSSManager manager = GSSManager.getInstance();
        GSSContext context = manager.createContext(manager.createCredential(
                null,
                GSSCredential.INDEFINITE_LIFETIME,
                new Oid[] {KerberosUtil.GSS_SPNEGO_MECH_OID, KerberosUtil.GSS_KRB5_MECH_OID},
                GSSCredential.ACCEPT_ONLY));
        try {
            byte[] reply = context.acceptSecContext(token, 0, token.length);
            if (!context.isEstablished()) {
                throw new GSSException(GSSException.BAD_MECH);
            }
            return new Accepted(
                    context.getSrcName().toString(), Optional.ofNullable(reply).map(Spnego::header));
        } finally {
            context.dispose();
        }
    }

    /** A KDC knows no addresses. Hadoop takes the one that means any for this machine's name. */
    private static String named(String host) throws UnknownHostException {
        return TrustedProxy.isAddress(host) && !host.equals("0.0.0.0")
                ? InetAddress.getByName(host).getCanonicalHostName()
                : host;
    }

    private static String header(byte[] token) {
        return SCHEME + " " + Base64.getEncoder().encodeToString(token);
    }
}
