package dev.heddle.manager.nodes;

import dev.heddle.yarn.config.ConfigException;
import dev.heddle.yarn.config.Setting;
import dev.heddle.yarn.config.Settings;
import dev.heddle.yarn.config.Spelling;
import dev.heddle.yarn.config.TextFile;
import dev.heddle.yarn.config.XmlElement;
import dev.heddle.yarn.config.XmlReader;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The include and exclude files. A host is listed by its name or by its address.
 *
 * @param included empty to let every host in
 * @param excluded each with the seconds that its drain may take, if the file says; negative for no limit
 * @param drainTimeout for a drain that states none; negative for no limit
 */
public record HostLists(Set<String> included, Map<String, Optional<Integer>> excluded, Duration drainTimeout) {
    private static final Logger LOG = LoggerFactory.getLogger(HostLists.class);
    private static final String INCLUDE = "yarn.resourcemanager.nodes.include-path";
    private static final String EXCLUDE = "yarn.resourcemanager.nodes.exclude-path";

    /** Checks the keys, and opens no file: the files are on the manager's machine alone. */
    public static void honour(Settings site) {
        site.honour(INCLUDE, EXCLUDE);
        drainTimeout(site);
    }

    /** Sites name files that they make only when they first need them, and stock starts without those. */
    public static HostLists atStart(Settings site) {
        return read(site, missing -> {
            LOG.warn("{} It counts as empty.", missing.getMessage());
            return "";
        });
    }

    /** Refuses a file that is missing or malformed: taken as empty, it would let in the hosts that it keeps out. */
    public static HostLists read(Settings site) {
        return read(site, missing -> {
            throw missing;
        });
    }

    private static HostLists read(Settings site, Function<ConfigException, String> ifMissing) {
        return new HostLists(
                hosts(site, INCLUDE, ifMissing).keySet(), hosts(site, EXCLUDE, ifMissing), drainTimeout(site));
    }

    private static Duration drainTimeout(Settings site) {
        return site.seconds("yarn.resourcemanager.nodemanager-graceful-decommission-timeout-secs", 3600)
                .value();
    }

    private static Map<String, Optional<Integer>> hosts(
            Settings site, String key, Function<ConfigException, String> ifMissing) {
        Setting<Optional<String>> setting = site.optionalText(key);
        Map<String, Optional<Integer>> hosts = new HashMap<>();
        setting.value().map(site.dir()::resolve).ifPresent(file -> {
            String text = TextFile.read(file)
                    .orElseGet(() -> ifMissing.apply(
                            setting.invalid("no such file. Create it, empty if need be, or remove this key.")));
            if (file.toString().toLowerCase(Locale.ROOT).endsWith(".xml") && !text.isBlank()) {
                XmlReader.parse(file, text, other -> Optional.empty())
                        .children()
                        .forEach(host -> addElement(host, hosts));
            } else {
                text.lines()
                        .flatMap(line -> Pattern.compile("\\s+")
                                .splitAsStream(line.strip())
                                .takeWhile(word -> !word.startsWith("#")))
                        .filter(word -> !word.isEmpty())
                        .forEach(host -> hosts.put(host, Optional.empty()));
            }
        });
        return hosts;
    }

    private static void addElement(XmlElement host, Map<String, Optional<Integer>> hosts) {
        Optional<String> timeout =
                host.child("timeout").map(element -> element.text().strip());
        if (host.child("name").isEmpty() || !timeout.orElse("0").matches("-?\\d{1,9}")) {
            throw new ConfigException(
                    host.location(),
                    "this entry is not understood. Write <host><name>HOST</name><timeout>SECONDS</timeout></host>; the timeout may be left out.");
        }
        Spelling.items(host.child("name").orElseThrow().text())
                .forEach(name -> hosts.put(name, timeout.map(Integer::valueOf)));
    }

    /** May wait for DNS. */
    public boolean admit(String host) {
        if (included.isEmpty() && excluded.isEmpty()) {
            return true;
        }
        List<String> names = namesOf(host);
        return (included.isEmpty() || names.stream().anyMatch(included::contains))
                && names.stream().noneMatch(excluded::containsKey);
    }

    /** How long the exclude file gives this host to drain, if it says. May wait for DNS. */
    public Optional<Duration> timeoutOf(String host) {
        return namesOf(host).stream()
                .flatMap(name -> excluded.getOrDefault(name, Optional.empty()).stream())
                .findFirst()
                .map(Duration::ofSeconds);
    }

    private static List<String> namesOf(String host) {
        try {
            return List.of(host, InetAddress.getByName(host).getHostAddress());
        } catch (UnknownHostException e) {
            return List.of(host);
        }
    }
}
