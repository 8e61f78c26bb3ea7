package dev.heddle.yarn.security;

import dev.heddle.yarn.config.ConfigException;
import dev.heddle.yarn.config.Location;
import dev.heddle.yarn.config.Setting;
import dev.heddle.yarn.config.Settings;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;
import org.apache.hadoop.security.ssl.FileBasedKeyStoresFactory;
import org.apache.hadoop.security.ssl.SSLFactory;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** TLS for the web ports and their callers, from Hadoop's {@code ssl-server.xml} and {@code ssl-client.xml}. */
public final class Tls {
    public static final String POLICY = "yarn.http.policy";

    private static final Logger LOG = LoggerFactory.getLogger(Tls.class);
    private static final Duration NOTICE_OF_EXPIRY = Duration.ofDays(30);

    /** What a port needs to serve HTTPS. The context takes up a renewed key store within seconds. */
    public record Server(SSLContext context, SSLParameters parameters) {}

    private Tls() {}

    /** As in YARN, {@code HTTP_AND_HTTPS} means plain HTTP. */
    public static boolean isOn(Settings site) {
        Setting<String> policy = site.text(POLICY, "HTTP_ONLY").map(text -> text.toUpperCase(Locale.ROOT));
        if (!Set.of("HTTP_ONLY", "HTTPS_ONLY", "HTTP_AND_HTTPS").contains(policy.value())) {
            throw policy.invalid("this is no policy. Write HTTPS_ONLY or HTTP_ONLY.");
        }
        return policy.value().equals("HTTPS_ONLY");
    }

    /** Of every web address in the cluster. */
    public static String scheme(Settings site) {
        return isOn(site) ? "https" : "http";
    }

    /**
     * Empty while TLS is off. It opens no socket.
     *
     * @throws ConfigException if the key store cannot be read, or its certificate is not valid today
     */
    public static Optional<Server> server(Settings site) {
        if (!isOn(site)) {
            return Optional.empty();
        }
        Settings stores =
                site.under(site.text("hadoop.ssl.server.conf", "ssl-server.xml").value());
        Setting<String> location = stores.text("ssl.server.keystore.location", "");
        if (!location.isSet()) {
            throw new ConfigException(
                    Location.of(site.dir().resolve("ssl-server.xml")),
                    "%s is HTTPS_ONLY, but no key store is named. Set %s.".formatted(POLICY, location.key()));
        }
        requireValid(location, stores);
        SSLContext context = context(SSLFactory.Mode.SERVER, stores, location);
        SSLParameters parameters = context.getDefaultSSLParameters();
        Setting<List<String>> protocols = site.list("hadoop.ssl.enabled.protocols");
        if (protocols.isSet()) {
            parameters.setProtocols(Stream.of(parameters.getProtocols())
                    .filter(protocols.value()::contains)
                    .toArray(String[]::new));
        }
        if (parameters.getProtocols().length == 0) {
            throw protocols.invalid("Java allows none of these. Write TLSv1.2,TLSv1.3.");
        }
        List<String> excluded = stores.list("ssl.server.exclude.cipher.list").value();
        parameters.setCipherSuites(Stream.of(parameters.getCipherSuites())
                .filter(suite -> !excluded.contains(suite))
                .toArray(String[]::new));
        parameters.setNeedClientAuth(
                site.flag(SSLFactory.SSL_REQUIRE_CLIENT_CERT_KEY, false).value());
        return Optional.of(new Server(context, parameters));
    }

    /** Empty while TLS is off. It trusts the site's trust store, or Java's own if the site names none. */
    public static Optional<SSLContext> client(Settings site) {
        if (!isOn(site)) {
            return Optional.empty();
        }
        Settings stores =
                site.under(site.text("hadoop.ssl.client.conf", "ssl-client.xml").value());
        return Optional.of(context(SSLFactory.Mode.CLIENT, stores, stores.text("ssl.client.truststore.location", "")));
    }

    private static SSLContext context(SSLFactory.Mode mode, Settings stores, Setting<String> location) {
        FileBasedKeyStoresFactory factory = new FileBasedKeyStoresFactory();
        factory.setConf(stores.hadoop());
        try {
            factory.init(mode);
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(factory.getKeyManagers(), factory.getTrustManagers(), null);
            return context;
        } catch (IOException | GeneralSecurityException e) {
            factory.destroy();
            throw unreadable(location, e);
        }
    }

    private static void requireValid(Setting<String> location, Settings stores) {
        List<X509Certificate> certificates = new ArrayList<>();
        try (InputStream file = Files.newInputStream(Path.of(location.value()))) {
            KeyStore store = KeyStore.getInstance(
                    stores.text("ssl.server.keystore.type", "jks").value());
            store.load(file, stores.hadoop().getPassword("ssl.server.keystore.password"));
            for (String alias : Collections.list(store.aliases())) {
                if (store.isKeyEntry(alias) && store.getCertificate(alias) instanceof X509Certificate certificate) {
                    certificates.add(certificate);
                }
            }
        } catch (IOException | GeneralSecurityException e) {
            throw unreadable(location, e);
        }
        // Java serves a valid one if there is any.
        Instant now = Instant.now();
        X509Certificate latest = certificates.stream()
                .max(Comparator.comparing((X509Certificate each) ->
                                each.getNotBefore().toInstant().isBefore(now))
                        .thenComparing(X509Certificate::getNotAfter))
                .orElseThrow(() -> location.invalid(
                        "it holds no private key with a certificate. Name the key store, not the trust store."));
        Instant from = latest.getNotBefore().toInstant();
        Instant until = latest.getNotAfter().toInstant();
        if (until.isBefore(now)) {
            throw location.invalid("the certificate of %s expired at %s. Renew it."
                    .formatted(latest.getSubjectX500Principal(), until));
        } else if (from.isAfter(now)) {
            throw location.invalid("the certificate of %s is not valid until %s. Check this machine's clock."
                    .formatted(latest.getSubjectX500Principal(), from));
        } else if (until.isBefore(now.plus(NOTICE_OF_EXPIRY))) {
            LOG.warn("The certificate in {} expires at {}. Renew it; no restart is needed.", location.value(), until);
        }
    }

    private static ConfigException unreadable(Setting<String> location, Exception cause) {
        return location.invalid(
                "it, or a store named beside it, cannot be opened (%s). Check the paths, their permissions, the types and the passwords."
                        .formatted(cause));
    }
}
