package dev.heddle.cli.local;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;

import dev.heddle.cli.shell.Installation;
import dev.heddle.yarn.config.Settings;
import java.io.IOException;
import java.net.URI;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.commons.io.FileUtils;
import org.apache.commons.text.StringEscapeUtils;
import org.apache.hadoop.conf.Configuration;

/**
 * A local cluster's configuration. Clients read {@code conf/}, which the user may edit: each start sets the addresses
 * and folders there, and leaves other keys alone. A daemon that needs keys of its own gets a folder derived from it.
 */
final class LocalSite {
    static final List<String> PAIR = List.of("rm1", "rm2");

    private static final String MANAGER = "yarn.resourcemanager.";
    private static final String AGENT = "yarn.nodemanager.";
    private static final String YARN_SITE = "yarn-site.xml";
    private static final List<String> MANAGER_ADDRESSES =
            List.of("address", "scheduler.address", "resource-tracker.address", "admin.address", "webapp.address");

    /** Keys that an earlier start may have set, and this one may not. */
    private static final String STALE =
            "yarn\\.resourcemanager\\.(.*address(\\.rm\\d)?|ha\\.(enabled|rm-ids)|cluster-id)|hadoop\\.zk\\.address|heddle\\.cluster\\.c\\d+\\.conf";

    private final Path folder;
    private final Map<String, String> yarn;

    private LocalSite(Path folder, Map<String, String> yarn) {
        this.folder = folder;
        this.yarn = yarn;
    }

    /**
     * A cluster's.
     *
     * @param own set at each start
     * @param defaults set unless the user has
     */
    static LocalSite ofCluster(
            Path folder, boolean pair, Ports ports, Map<String, String> own, Map<String, String> defaults)
            throws IOException {
        Map<String, String> keys = managerKeys(pair, ports);
        keys.putAll(Map.of(
                AGENT + "hostname",
                Ports.HOST,
                AGENT + "address",
                Ports.HOST + ":0",
                AGENT + "webapp.address",
                Ports.HOST + ":0",
                AGENT + "recovery.supervised",
                "false",
                AGENT + "remote-app-log-dir",
                folder.resolve("aggregated").toUri().toString()));
        keys.putAll(own);
        Map<String, String> usual = new TreeMap<>(defaults);
        usual.putAll(Map.of(
                "yarn.scheduler.minimum-allocation-mb",
                "256",
                AGENT + "resource.memory-mb",
                "8192",
                AGENT + "resource.cpu-vcores",
                "8",
                AGENT + "aux-services",
                "mapreduce_shuffle",
                AGENT + "disk-health-checker.max-disk-utilization-per-disk-percentage",
                "100"));
        LocalSite site = write(folder, ports, keys, usual);
        Path conf = site.conf();
        // A Capacity file would win over the user's Fair file.
        if (Files.notExists(conf.resolve("capacity-scheduler.xml"))
                && Files.notExists(conf.resolve("fair-scheduler.xml"))) {
            save(
                    conf.resolve("capacity-scheduler.xml"),
                    Map.of(
                            "yarn.scheduler.capacity.root.queues", "default",
                            "yarn.scheduler.capacity.root.default.capacity", "100",
                            "yarn.scheduler.capacity.maximum-am-resource-percent", "0.5"));
        }
        return site;
    }

    /** A router's, which clients take for a manager. */
    static LocalSite ofRouter(Path folder, Ports ports, Map<String, String> own) throws IOException {
        String clients = ports.nextAddress();
        String web = ports.nextAddress();
        Map<String, String> keys = new TreeMap<>(own);
        keys.putAll(Map.of(
                "yarn.router.clientrm.address",
                clients,
                MANAGER + "address",
                clients,
                "yarn.router.webapp.address",
                web,
                MANAGER + "webapp.address",
                web,
                MANAGER + "scheduler.address",
                ports.nextAddress(),
                // Nothing listens there, and Hadoop's default is every address.
                MANAGER + "admin.address",
                ports.nextAddress()));
        return write(folder, ports, keys, Map.of());
    }

    /** What clients need. */
    private static LocalSite write(Path folder, Ports ports, Map<String, String> keys, Map<String, String> defaults)
            throws IOException {
        Path conf = Files.createDirectories(folder.resolve("conf"));
        Settings.load(conf); // Refuses a damaged file, with its line, before anything is rewritten.

        // Through a link, because the installation's own path may hold characters that a class path cannot.
        Path jars = folder.resolve("hadoop");
        Files.deleteIfExists(jars);
        Files.createSymbolicLink(jars, Installation.home().resolve("hadoop"));
        String classPath = "%s,%s/*".formatted(conf, jars);

        Map<String, String> own = new TreeMap<>(keys);
        own.putAll(Map.of("heddle.data.dir", folder + "/state", "yarn.application.classpath", classPath));
        Map<String, String> usual = new TreeMap<>(defaults);
        usual.put("yarn.log-aggregation-enable", "true");
        String history = ports.nextAddress(); // Nothing listens there, and Hadoop's default is every address.
        Map<String, String> yarn = update(conf.resolve(YARN_SITE), own, usual);
        update(
                conf.resolve("core-site.xml"),
                Map.of("hadoop.tmp.dir", folder + "/tmp"),
                Map.of("fs.defaultFS", "file:///"));
        update(
                conf.resolve("mapred-site.xml"),
                Map.of(
                        "mapreduce.application.classpath",
                        classPath,
                        "mapreduce.jobhistory.address",
                        history,
                        "mapreduce.shuffle.port",
                        "0",
                        "yarn.app.mapreduce.am.staging-dir",
                        folder + "/staging"),
                Map.of("mapreduce.framework.name", "yarn"));
        return new LocalSite(folder, yarn);
    }

    private static Map<String, String> managerKeys(boolean pair, Ports ports) throws IOException {
        Map<String, String> keys = new TreeMap<>();
        for (String suffix : pair ? PAIR.stream().map(id -> "." + id).toList() : List.of("")) {
            for (String address : MANAGER_ADDRESSES) {
                keys.put(MANAGER + address + suffix, ports.nextAddress());
            }
        }
        if (pair) {
            keys.put(MANAGER + "ha.enabled", "true");
            keys.put(MANAGER + "ha.rm-ids", String.join(",", PAIR));
            keys.put(MANAGER + "cluster-id", "local");
            keys.put("hadoop.zk.address", ports.nextAddress());
        }
        return keys;
    }

    Path conf() {
        return folder.resolve("conf");
    }

    /** @param managerId one of {@link #PAIR}, or empty for a manager that is alone */
    URI console(String managerId) {
        return URI.create("http://%s/"
                .formatted(yarn.get(MANAGER + "webapp.address" + (managerId.isEmpty() ? "" : "." + managerId))));
    }

    int zooKeeperPort() {
        return URI.create("//" + yarn.get("hadoop.zk.address")).getPort();
    }

    Path managerConf(String id) throws IOException {
        return derive(folder.resolve(id), Map.of(MANAGER + "ha.id", id));
    }

    Path agentConf(int number) throws IOException {
        Path node = folder.resolve("node-" + number);
        return derive(
                node,
                Map.of(
                        "heddle.data.dir",
                        node + "/state",
                        AGENT + "local-dirs",
                        node + "/local",
                        AGENT + "log-dirs",
                        node + "/logs"));
    }

    /** The other files are links, so that a daemon sees an edit of the queue file. */
    private Path derive(Path parent, Map<String, String> own) throws IOException {
        Path derived = parent.resolve("conf");
        FileUtils.deleteDirectory(derived.toFile());
        Files.createDirectories(derived);
        try (DirectoryStream<Path> files = Files.newDirectoryStream(conf(), file -> !file.endsWith(YARN_SITE))) {
            for (Path file : files) {
                Files.createSymbolicLink(derived.resolve(file.getFileName()), file);
            }
        }
        Map<String, String> keys = new TreeMap<>(yarn);
        keys.putAll(own);
        save(derived.resolve(YARN_SITE), keys);
        return derived;
    }

    /** Returns the file's new content. */
    private static Map<String, String> update(Path file, Map<String, String> own, Map<String, String> defaults)
            throws IOException {
        Map<String, String> keys = new TreeMap<>(defaults);
        if (Files.exists(file)) {
            Configuration earlier = new Configuration(false);
            earlier.addResource(file.toUri().toURL());
            earlier.forEach(entry -> keys.put(entry.getKey(), entry.getValue()));
        }
        keys.keySet().removeIf(key -> key.matches(STALE));
        keys.putAll(own);
        save(file, keys);
        return keys;
    }

    /** {@link Configuration#writeXml} would put every property on one line, among tags that mean nothing to a reader. */
    private static void save(Path file, Map<String, String> keys) throws IOException {
        StringBuilder xml = new StringBuilder("<configuration>\n");
        new TreeMap<>(keys)
                .forEach((key, value) -> xml.append("  <property><name>%s</name><value>%s</value></property>\n"
                        .formatted(StringEscapeUtils.escapeXml10(key), StringEscapeUtils.escapeXml10(value))));
        Path draft =
                Files.writeString(file.resolveSibling(file.getFileName() + ".new"), xml.append("</configuration>\n"));
        Files.move(draft, file, ATOMIC_MOVE);
    }
}
