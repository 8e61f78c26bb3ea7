package dev.heddle.cli.indexer;

import dev.heddle.agent.shipping.Topic;
import dev.heddle.yarn.config.ConfigException;
import dev.heddle.yarn.config.Setting;
import dev.heddle.yarn.config.Settings;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.util.Optional;

/**
 * Every setting that the indexer honours.
 *
 * @param server ends in a slash
 * @param prefix of each day's index
 * @param credentials a file, so that they are in no process's arguments and not among what containers may read
 * @param authorities a PEM file of those that may sign the server's certificate, in place of Java's
 */
public record IndexerConfig(
        Topic topic, URI server, String prefix, Optional<Path> credentials, Optional<Path> authorities) {
    public static final String URL = "heddle.logs.index.url";
    static final String CREDENTIALS = "heddle.logs.index.credentials-file";
    static final String AUTHORITIES = "heddle.logs.index.ca-file";

    /** Nothing, unless the site names a search server. Opens no socket and no other file. */
    public static Optional<IndexerConfig> read(Settings site) {
        Setting<String> prefix = site.text("heddle.logs.index.prefix", "heddle-logs");
        if (!prefix.value().matches("[a-z0-9][a-z0-9_.-]{0,199}")) {
            throw prefix.invalid(
                    "no index can be named so. Use lower-case letters and digits, and then also . _ and -.");
        }
        Optional<Path> credentials = site.optionalText(CREDENTIALS).value().map(site.dir()::resolve);
        Optional<Path> authorities = site.optionalText(AUTHORITIES).value().map(site.dir()::resolve);
        Setting<String> url = site.text(URL, "");
        if (url.value().isEmpty()) {
            return Optional.empty();
        }
        URI server = server(url);
        Topic topic = Topic.read(site)
                .orElseThrow(() -> url.invalid("no broker is named to take lines from. Set " + Topic.SERVERS + "."));
        return Optional.of(new IndexerConfig(topic, server, prefix.value(), credentials, authorities));
    }

    private static URI server(Setting<String> url) {
        if (url.value().contains("@")) {
            // The usual refusal would quote the password.
            throw new ConfigException(
                    url.location(),
                    "%s holds credentials, which every container could read. Put them in a file, and name it in %s."
                            .formatted(URL, CREDENTIALS));
        }
        try {
            URI server = new URI(url.value().endsWith("/") ? url.value() : url.value() + "/");
            if (url.value().matches("https?://[^?#]+") && server.getHost() != null) {
                return server;
            }
        } catch (URISyntaxException malformed) {
            // Refused below.
        }
        throw url.invalid("this is not a server's address. Write one such as https://search.example.com:9200.");
    }
}
