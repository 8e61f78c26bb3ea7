package dev.heddle.acceptance.reference;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.cli.Daemons;
import dev.heddle.manager.nodes.HostLists;
import dev.heddle.yarn.config.Settings;
import dev.heddle.yarn.config.Witness;
import dev.heddle.yarn.queues.QueueSource;
import dev.heddle.yarn.security.Tls;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;

/** What the daemons ask of their settings. A key may be read only if another is set, so they are shown each of the sites in {@code sites.txt}. */
final class Census implements Witness {
    private static final String CAPACITY_FILE = """
            yarn.scheduler.capacity.root.queues=default
            yarn.scheduler.capacity.root.default.capacity=100""";

    /** Of each fact the first counts, since later sites change the keys that defaults follow. */
    final SortedMap<String, Map<Fact, Object>> keys = new TreeMap<>();

    final Callers callers = new Callers(Settings.class.getName(), "dev.heddle.yarn.queues.Keys");

    static Census take(Path scratch) throws IOException, InterruptedException {
        makeKeyStore(scratch);
        Census census = new Census();
        try (InputStream sites = Census.class.getResourceAsStream("sites.txt")) {
            for (String site : new String(sites.readAllBytes(), UTF_8).split("\n\n")) {
                Path folder = Files.createTempDirectory(scratch, "site");
                Files.writeString(folder.resolve("yarn-site.xml"), asXml(site.replace("$SCRATCH", scratch.toString())));
                if (site.contains("CapacityScheduler")) {
                    Files.writeString(folder.resolve("capacity-scheduler.xml"), asXml(CAPACITY_FILE));
                }
                Settings settings = Settings.load(folder, census);
                Daemons.READERS.forEach(reader -> reader.accept(settings));
                QueueSource.read(settings).compile(settings);
                Tls.client(settings);
                HostLists.read(settings);
            }
        }
        return census;
    }

    /** The agent opens it before it reads the rest of the keys for TLS. */
    private static void makeKeyStore(Path scratch) throws IOException, InterruptedException {
        List<String> keytool = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "keytool").toString()));
        keytool.addAll(
                List.of("-genkeypair -keyalg EC -dname CN=localhost -keystore keys -storepass password".split(" ")));
        assertThat(new ProcessBuilder(keytool)
                        .directory(scratch.toFile())
                        .start()
                        .waitFor())
                .as("keytool's status")
                .isZero();
    }

    private static String asXml(String site) {
        return site.lines()
                .filter(line -> !line.startsWith("#"))
                .map(line -> "<property><name>%s</name><value>%s</value></property>"
                        .formatted((Object[]) line.split("=", 2)))
                .collect(joining("\n", "<configuration>", "</configuration>"));
    }

    @Override
    public void note(String key, Fact fact, Object value) {
        keys.computeIfAbsent(key, same -> new EnumMap<>(Fact.class)).putIfAbsent(fact, value);
        if (fact == Fact.FORM) {
            callers.note();
        }
    }
}
