package dev.heddle.cli.reach;

import static java.util.Objects.requireNonNull;

import dev.heddle.api.ApiException;
import dev.heddle.api.Operations;
import dev.heddle.api.merge.Fan;
import dev.heddle.api.merge.MergedOperations;
import dev.heddle.yarn.config.ConfigException;
import dev.heddle.yarn.config.NamedClusters;
import dev.heddle.yarn.config.Settings;
import dev.heddle.yarn.web.WebAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/** The clusters that a command can reach by itself, with no router. */
final class SiteClusters {
    /** Longer than a silent manager is waited for, so that the cause can be told. */
    private static final Duration DEADLINE = Duration.ofSeconds(12);

    /** No cluster's name has brackets. */
    private static final String UNNAMED = "(default)";

    private final Map<String, Path> folders = new LinkedHashMap<>();

    SiteClusters(NamedClusters named) {
        named.all().forEach(cluster -> folders.put(cluster.name(), cluster.conf()));
    }

    /** With the cluster of the site's own folder too, if it is one and has no name. */
    static SiteClusters around(Settings site) {
        SiteClusters clusters = new SiteClusters(NamedClusters.read(site));
        List<WebAddress> own = WebAddress.ofManagers(site);
        if (WebAddress.namesManager(site)
                && clusters.folders.values().stream().noneMatch(folder -> leadsTo(folder, own))) {
            clusters.folders.put(UNNAMED, site.dir());
        }
        return clusters;
    }

    private static boolean leadsTo(Path folder, List<WebAddress> managers) {
        try {
            return WebAddress.ofManagers(Settings.load(folder)).equals(managers);
        } catch (ConfigException toldWhenItIsAsked) {
            return false;
        }
    }

    MergedOperations<Operations> merged() {
        List<Fan.Part<Operations>> parts = new ArrayList<>();
        folders.forEach((name, folder) -> parts.add(new Fan.Part<>(name, connect(folder), SiteClusters::inBackground)));
        return new MergedOperations<>(new Fan<>(parts, DEADLINE), id -> Optional.empty());
    }

    /** Of the cluster that has an application or a container. */
    Settings settingsOf(String id) {
        return Settings.load(requireNonNull(folders.get(merged().homeOf(id).cluster())));
    }

    /** On this thread, since Hadoop's login is the whole process's. One broken folder must not hide the other clusters. */
    private static Supplier<Operations> connect(Path folder) {
        try {
            Operations cluster = ManagerAddress.connect(Settings.load(folder));
            return () -> cluster;
        } catch (ConfigException e) {
            return () -> {
                throw new ApiException(ApiException.Code.UNAVAILABLE, String.valueOf(e.getMessage()));
            };
        }
    }

    private static void inBackground(Runnable call) {
        Thread thread = new Thread(call, "cluster");
        thread.setDaemon(true);
        thread.start();
    }
}
