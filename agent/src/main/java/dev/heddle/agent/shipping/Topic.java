package dev.heddle.agent.shipping;

import dev.heddle.yarn.config.ConfigException;
import dev.heddle.yarn.config.Setting;
import dev.heddle.yarn.config.Settings;
import java.io.IOException;
import java.io.Reader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/** The Kafka topic that agents write and the indexer reads. It is no record, so that printing it shows no password. */
public final class Topic {
    public static final String SERVERS = "heddle.logs.kafka.bootstrap.servers";
    private static final String CLIENT = "heddle.logs.kafka.";

    /** Delivery depends on these. */
    private static final Set<String> FIXED = Set.of(
            "acks",
            "transactional.id",
            "enable.auto.commit",
            "key.serializer",
            "value.serializer",
            "key.deserializer",
            "value.deserializer");

    private static final String WHY_FIXED = "Heddle sets this property itself, so that no line is lost. Remove it.";

    private final String name;
    private final Map<String, String> properties;
    private final Optional<Path> secrets;

    private Topic(String name, Map<String, String> properties, Optional<Path> secrets) {
        this.name = name;
        this.properties = properties;
        this.secrets = secrets;
    }

    /** Nothing, if the site names no broker. It loads none of Kafka's classes. */
    public static Optional<Topic> read(Settings site) {
        Setting<String> name = site.text("heddle.logs.topic", "heddle-logs");
        if (!name.value().matches("(?!\\.\\.?$)[\\w.-]{1,249}")) {
            throw name.invalid(
                    "Kafka allows no such name. Use up to 249 letters, digits, dots, dashes and underscores.");
        }
        Optional<Path> secrets =
                site.optionalText("heddle.logs.kafka-secrets-file").value().map(site.dir()::resolve);
        Map<String, String> properties = new TreeMap<>();
        for (String key : site.keysUnder(CLIENT)) {
            Setting<String> setting = site.text(key, "");
            String property = key.substring(CLIENT.length());
            if (FIXED.contains(property)) {
                throw setting.invalid(WHY_FIXED);
            }
            properties.put(property, setting.value());
        }
        Setting<Optional<String>> servers = site.optionalText(SERVERS);
        if (servers.value().isEmpty() && !properties.isEmpty() && !servers.isSet()) {
            throw servers.invalid("other Kafka properties are set, and no broker is. Write host:port,host:port.");
        }
        if (servers.value().filter(list -> !isBrokers(list)).isPresent()) {
            throw servers.invalid("each broker needs a host and a port. Write host:port,host:port.");
        }
        return servers.value().map(unused -> new Topic(name.value(), properties, secrets));
    }

    private static boolean isBrokers(String list) {
        return Stream.of(list.split(",")).allMatch(broker -> broker.strip().matches("\\S+:\\d{1,5}"));
    }

    public String name() {
        return name;
    }

    /**
     * What a client is given: these defaults, under the site's properties, under those of the secrets file as it is now.
     *
     * @throws ConfigException if that file cannot be used
     */
    public Properties clientProperties(Map<String, String> defaults) {
        Properties all = new Properties();
        // A broker that is down is otherwise dialled, and warned of, every second.
        all.put("reconnect.backoff.max.ms", "5000");
        all.putAll(defaults);
        all.putAll(properties);
        secrets.map(Topic::load).ifPresent(all::putAll);
        return all;
    }

    private static Properties load(Path file) {
        Properties found = new Properties();
        try (Reader text = Files.newBufferedReader(file)) {
            found.load(text);
        } catch (IOException | IllegalArgumentException e) {
            throw new ConfigException(
                    "%s cannot be read as a properties file (%s). Mend it, or heddle.logs.kafka-secrets-file."
                            .formatted(file, e));
        }
        for (String property : found.stringPropertyNames()) {
            if (FIXED.contains(property)) {
                throw new ConfigException("%s sets %s: %s".formatted(file, property, WHY_FIXED));
            }
        }
        return found;
    }
}
