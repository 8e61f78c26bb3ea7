package dev.heddle.cli.local;

import dev.heddle.cli.reach.ManagerAddress;
import dev.heddle.cli.shell.Cleanup;
import dev.heddle.router.Router;
import dev.heddle.yarn.config.NamedClusters;
import dev.heddle.yarn.config.Settings;
import dev.heddle.yarn.web.WebAddress;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ExecutionException;
import java.util.stream.IntStream;
import org.apache.hadoop.yarn.conf.YarnConfiguration;

/** Several local clusters that may borrow from each other, and a router before them. All are stopped by the caller's {@link Cleanup}. */
public final class LocalClusters {
    private static final int EPOCHS = 1_000;

    private final Map<String, LocalCluster> members;
    private final LocalSite site;
    private final Router router;

    private LocalClusters(Map<String, LocalCluster> members, LocalSite site, Router router) {
        this.members = members;
        this.site = site;
        this.router = router;
    }

    /** Returns once every agent has registered and the router serves. */
    public static LocalClusters start(Path data, int count, int nodes, boolean pair, Cleanup cleanup)
            throws IOException, InterruptedException, ExecutionException {
        Path folder = LocalCluster.claim(data, cleanup);
        List<String> names =
                IntStream.rangeClosed(1, count).mapToObj(number -> "c" + number).toList();
        Map<String, String> shared = new TreeMap<>();
        shared.put(NamedClusters.NAMES, String.join(",", names));
        names.forEach(name -> shared.put(
                NamedClusters.key(name, "conf"),
                folder.resolve(name).resolve("conf").toString()));
        // An application's logs are in one place, wherever its containers ran.
        shared.put(
                YarnConfiguration.NM_REMOTE_APP_LOG_DIR,
                folder.resolve("aggregated").toUri().toString());

        Map<String, LocalSite> sites = new LinkedHashMap<>();
        LocalSite site;
        try (Ports ports = new Ports()) {
            for (String name : names) {
                Map<String, String> own = new TreeMap<>(shared);
                own.put(YarnConfiguration.RM_CLUSTER_ID, name);
                own.put(YarnConfiguration.RM_EPOCH, String.valueOf(sites.size() * EPOCHS));
                own.put(YarnConfiguration.RM_EPOCH_RANGE, String.valueOf(EPOCHS));
                sites.put(
                        name,
                        LocalSite.ofCluster(
                                folder.resolve(name), pair, ports, own, Map.of("heddle.borrow.enabled", "true")));
            }
            site = LocalSite.ofRouter(folder.resolve("router"), ports, shared);
        }

        Map<String, LocalCluster> members = new LinkedHashMap<>();
        for (Map.Entry<String, LocalSite> each : sites.entrySet()) {
            LocalCluster member = LocalCluster.start(each.getValue(), LocalCluster.logIn(folder), nodes, pair, cleanup);
            member.tellOfEnd("Cluster " + each.getKey());
            members.put(each.getKey(), member);
        }
        return new LocalClusters(members, site, cleanup.open(() -> Router.start(Settings.load(site.conf()))));
    }

    public Map<String, LocalCluster> members() {
        return members;
    }

    /** The router's. */
    public Path conf() {
        return site.conf();
    }

    public URI console() {
        return WebAddress.ofRouter(Settings.load(conf())).console();
    }

    public String signInLink() {
        return ManagerAddress.connect(Settings.load(conf())).signInLink();
    }

    /** The router goes on while a cluster is down. */
    public void awaitEnd() throws InterruptedException {
        router.awaitEnd();
    }
}
