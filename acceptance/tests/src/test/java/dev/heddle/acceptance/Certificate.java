package dev.heddle.acceptance;

import java.io.IOException;
import java.io.InputStream;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.List;
import java.util.Map;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.apache.hadoop.conf.Configuration;

/** A self-signed certificate for loopback, in a store that serves as the key store and as the trust store. */
record Certificate(Path store) {
    static final String PASSWORD = "store-password";

    /** It is valid for a day from {@code start}, which is in keytool's words, such as {@code -2d}. */
    static Certificate make(Path folder, String start) throws IOException, InterruptedException {
        Path store = folder.resolve("keys" + start + ".p12");
        Program.start(
                        folder,
                        "keytool",
                        Map.of(),
                        List.of(
                                Path.of(System.getProperty("java.home"), "bin", "keytool"),
                                "-genkeypair",
                                "-keyalg",
                                "EC",
                                "-dname",
                                "CN=localhost",
                                "-ext",
                                "san=dns:localhost,ip:127.0.0.1",
                                "-startdate",
                                start,
                                "-validity",
                                1,
                                "-keystore",
                                store,
                                "-storepass",
                                PASSWORD))
                .succeeds();
        return new Certificate(store);
    }

    /** Writes {@code ssl-server.xml} and {@code ssl-client.xml}, and gives the settings that make a cluster use them. */
    Map<String, String> keys(String password) throws IOException {
        return Map.of(
                "yarn.http.policy", "HTTPS_ONLY",
                "hadoop.ssl.server.conf", write("ssl.server.keystore", password).toString(),
                "hadoop.ssl.client.conf",
                        write("ssl.client.truststore", PASSWORD).toString());
    }

    private Path write(String stem, String password) throws IOException {
        Configuration values = new Configuration(false);
        values.set(stem + ".location", store.toString());
        values.set(stem + ".password", password);
        Path file = Files.createTempFile(store.getParent(), stem, ".xml");
        try (Writer writer = Files.newBufferedWriter(file)) {
            values.writeXml(writer);
        }
        return file;
    }

    SSLContext trusted() throws IOException, GeneralSecurityException {
        KeyStore keys = KeyStore.getInstance("PKCS12");
        try (InputStream file = Files.newInputStream(store)) {
            keys.load(file, PASSWORD.toCharArray());
        }
        TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
        trust.init(keys);
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(null, trust.getTrustManagers(), null);
        return context;
    }
}
