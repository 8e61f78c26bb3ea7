package dev.heddle.cli.reach;

import static java.util.stream.Collectors.joining;

import dev.heddle.api.Operations;
import dev.heddle.cli.shell.Failure;
import dev.heddle.yarn.config.NamedCluster;
import dev.heddle.yarn.config.NamedClusters;
import dev.heddle.yarn.config.Settings;
import dev.heddle.yarn.web.WebAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** {@code --conf} and {@code --cluster}: which cluster a command means. */
public final class ConfOption {
    @Option(
            names = "--conf",
            paramLabel = "DIR",
            description = "The folder that holds yarn-site.xml. Default: HADOOP_CONF_DIR.")
    @Nullable
    Path dir;

    @Option(
            names = "--cluster",
            paramLabel = "NAME",
            description = "One of the clusters that heddle.clusters names there.")
    @Nullable
    String cluster;

    /** Where {@code heddle up} leaves a link to its configuration, for commands that are given none. */
    public static Path latestLocalCluster() {
        return userFolder().resolve("conf");
    }

    public static Path userFolder() {
        return Path.of(Objects.requireNonNullElse(System.getenv("HOME"), System.getProperty("user.home")), ".heddle");
    }

    public boolean namesCluster() {
        return cluster != null;
    }

    /** For a command that talks to a cluster. */
    public Settings settings() {
        if (cluster != null) {
            return settingsNamed(cluster);
        }
        Settings site = site();
        List<NamedCluster> known = NamedClusters.read(site).all();
        if (!known.isEmpty() && !WebAddress.namesManager(site) && !WebAddress.leadsToRouter(site)) {
            throw new Failure("%s has no manager of its own. Give --cluster, with one of: %s."
                    .formatted(
                            site.dir(), known.stream().map(NamedCluster::name).collect(joining(", "))));
        }
        return site;
    }

    public Settings settingsNamed(String name) {
        return member(site(), name);
    }

    /** Of the cluster that has this application or container, or of the router that finds it. */
    public Settings settingsOf(String id) {
        return searched().map(clusters -> clusters.settingsOf(id)).orElseGet(this::settings);
    }

    /** Those of a router's cluster, if its files are at hand. They say where its uploaded logs are. */
    public Settings settingsBehindRouter(Settings router, String id) {
        return Optional.ofNullable(ManagerAddress.connect(router)
                        .application(id)
                        .application()
                        .cluster())
                .flatMap(NamedClusters.read(router)::named)
                .filter(home -> Files.isDirectory(home.conf()))
                .map(NamedCluster::settings)
                .orElse(router);
    }

    private Settings site() {
        return Settings.load(named().or(() -> Optional.of(latestLocalCluster()).filter(Files::isDirectory))
                .orElseThrow(() -> new Failure(
                        "No cluster is named. Give --conf DIR, set HADOOP_CONF_DIR, or start one with heddle up.")));
    }

    /** For a daemon, which has no business with the files of {@code heddle up}. */
    public Settings daemonSettings() {
        Settings site = Settings.load(
                named().orElseThrow(
                                () -> new Failure(
                                        "No configuration is named. Give --conf DIR or set HADOOP_CONF_DIR. For a cluster on this machine, use heddle up.")));
        return cluster == null ? site : member(site, cluster);
    }

    public Operations operations() {
        return ManagerAddress.connect(settings());
    }

    /** For a command about one application, which finds its own cluster. */
    public Operations operationsById() {
        return searched().<Operations>map(SiteClusters::merged).orElseGet(this::operations);
    }

    public Operations allClusters() {
        Settings site = site();
        if (WebAddress.leadsToRouter(site)) {
            return ManagerAddress.connect(site);
        }
        NamedClusters known = NamedClusters.read(site);
        if (known.all().isEmpty()) {
            throw new Failure("%s names no clusters. List them in %s, or leave --all out."
                    .formatted(site.dir(), NamedClusters.NAMES));
        }
        return new SiteClusters(known).merged();
    }

    /** Empty where there is only one place to look. */
    private Optional<SiteClusters> searched() {
        return Optional.of(site())
                .filter(site -> cluster == null
                        && !WebAddress.leadsToRouter(site)
                        && !NamedClusters.read(site).all().isEmpty())
                .map(SiteClusters::around);
    }

    private static Settings member(Settings site, String name) {
        return clusterIn(site, name).settings();
    }

    /** An unknown name is refused with the known ones. */
    public static NamedCluster clusterIn(Settings site, String name) {
        NamedClusters known = NamedClusters.read(site);
        return known.named(name).orElseThrow(() -> new Failure(known.unknown(name)));
    }

    private Optional<Path> named() {
        return Optional.ofNullable(dir)
                .or(() -> Optional.ofNullable(System.getenv("HADOOP_CONF_DIR"))
                        .filter(text -> !text.isEmpty())
                        .map(Path::of))
                .map(Path::toAbsolutePath);
    }
}
