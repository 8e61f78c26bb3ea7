package dev.heddle.manager.tokens;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofMinutes;

import dev.heddle.yarn.config.Settings;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.security.SecurityUtil;
import org.apache.hadoop.security.token.Token;
import org.apache.hadoop.security.token.delegation.web.DelegationTokenIdentifier;

/** What the tests of this package start from. */
final class Given {
    private Given() {}

    /** Each setting is {@code key=value}. */
    static TokenConfig config(Path folder, String... settings) throws IOException {
        Configuration values = new Configuration(false);
        Stream.of(settings).map(setting -> setting.split("=", 2)).forEach(pair -> values.set(pair[0], pair[1]));
        try (OutputStream out = Files.newOutputStream(folder.resolve("yarn-site.xml"))) {
            values.writeXml(out);
        }
        return TokenConfig.read(Settings.load(folder), ofMinutes(10));
    }

    /** A token of the given kind, which only its issuer would find fault with. */
    static Token<?> token(String kind, InetSocketAddress issuer) {
        DelegationTokenIdentifier identifier =
                new DelegationTokenIdentifier(new Text(kind), new Text("ana"), new Text("rm"), null);
        identifier.setMaxDate(Long.MAX_VALUE);
        return new Token<>(
                identifier.getBytes(),
                "open sesame".getBytes(UTF_8),
                new Text(kind),
                SecurityUtil.buildTokenService(issuer));
    }
}
