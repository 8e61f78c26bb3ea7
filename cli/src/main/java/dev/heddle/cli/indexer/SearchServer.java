package dev.heddle.cli.indexer;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.heddle.yarn.config.ConfigException;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.time.Duration;
import java.util.Base64;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;

/** The way to OpenSearch or Elasticsearch: address, trust and credentials. It follows no redirect, which would carry those off. */
final class SearchServer {
    private static final Duration CONNECT_LIMIT = Duration.ofSeconds(10);
    private static final Duration REPLY_LIMIT = Duration.ofMinutes(2);

    record Reply(int status, String body) {}

    private final URI address;
    private final Optional<Path> credentials;
    private final HttpClient http;

    /** Throws {@link ConfigException} if a file that it needs cannot be used. */
    SearchServer(IndexerConfig config) {
        address = config.server();
        credentials = config.credentials();
        var unused = credentials.map(SearchServer::authorization);
        HttpClient.Builder client =
                HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).connectTimeout(CONNECT_LIMIT);
        config.authorities().map(SearchServer::trusting).ifPresent(client::sslContext);
        http = client.build();
    }

    Reply call(String method, String route, String type, byte[] body) throws IOException, InterruptedException {
        HttpRequest.Builder request = HttpRequest.newBuilder(address.resolve(route))
                .method(method, HttpRequest.BodyPublishers.ofByteArray(body))
                .header("Content-Type", type);
        // Read each time, so that a password can change while the indexer runs.
        credentials.ifPresent(file -> request.header("Authorization", authorization(file)));
        // A request's own timeout ends with the reply's headers.
        CompletableFuture<HttpResponse<String>> reply =
                http.sendAsync(request.build(), HttpResponse.BodyHandlers.ofString());
        try {
            HttpResponse<String> response = reply.get(REPLY_LIMIT.toSeconds(), TimeUnit.SECONDS);
            return new Reply(response.statusCode(), response.body());
        } catch (ExecutionException e) {
            throw new IOException(address + " cannot be reached: " + e.getCause(), e);
        } catch (TimeoutException e) {
            throw new IOException(address + " gave no reply in " + REPLY_LIMIT.toSeconds() + " s", e);
        } finally {
            reply.cancel(true);
        }
    }

    private static String authorization(Path file) {
        String line;
        try {
            line = Files.readString(file).replaceFirst("\\R+\\z", "");
        } catch (IOException e) {
            throw new ConfigException(
                    "%s cannot be read (%s). Mend it, or %s.".formatted(file, e, IndexerConfig.CREDENTIALS));
        }
        if (line.matches("(ApiKey|Bearer) [!-~]+")) {
            return line;
        }
        if (line.matches("[^:\\r\\n]+:.*")) {
            return "Basic " + Base64.getEncoder().encodeToString(line.getBytes(UTF_8));
        }
        throw new ConfigException(file + " must hold one line: USER:PASSWORD, ApiKey KEY or Bearer TOKEN.");
    }

    private static SSLContext trusting(Path file) {
        try (InputStream pem = Files.newInputStream(file)) {
            KeyStore authorities = KeyStore.getInstance(KeyStore.getDefaultType());
            authorities.load(null, null);
            for (Certificate certificate :
                    CertificateFactory.getInstance("X.509").generateCertificates(pem)) {
                authorities.setCertificateEntry("authority-" + authorities.size(), certificate);
            }
            if (authorities.size() == 0) {
                throw new CertificateException("it holds none");
            }
            TrustManagerFactory trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
            trust.init(authorities);
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(null, trust.getTrustManagers(), null);
            return context;
        } catch (IOException | GeneralSecurityException e) {
            throw new ConfigException("%s cannot be read as PEM certificates (%s). Mend it, or %s."
                    .formatted(file, e, IndexerConfig.AUTHORITIES));
        }
    }
}
