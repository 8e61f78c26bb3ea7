package dev.heddle.router.config;

import dev.heddle.yarn.config.NamedClusters;
import dev.heddle.yarn.config.Setting;
import dev.heddle.yarn.config.Settings;
import dev.heddle.yarn.rpc.Port;
import dev.heddle.yarn.security.Identities;
import dev.heddle.yarn.security.Login;
import dev.heddle.yarn.security.UserLimits;
import dev.heddle.yarn.zookeeper.Ensemble;
import java.time.Duration;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import org.apache.hadoop.fs.CommonConfigurationKeysPublic;
import org.apache.hadoop.yarn.conf.YarnConfiguration;

/**
 * What is read once, at the start.
 *
 * @param deadline how long a member may take over its part of a merged answer
 * @param givesPartialAnswers whether YARN's client protocol, which has no field to say so, leaves a silent member out of a listing
 * @param zooKeeper where homes are kept, if not in SQLite
 */
public record RouterConfig(
        Port.Config clients,
        Port.Config masters,
        Login.Config login,
        boolean checksProtocolAccess,
        UserLimits limits,
        Duration deadline,
        boolean givesPartialAnswers,
        Optional<Ensemble> zooKeeper) {
    public static final String PARTIAL_ANSWERS = "yarn.router.interceptor.allow-partial-result.enable";

    /** No handler waits for a member. */
    private static final int HANDLERS = 4;

    /** Opens no socket. */
    public static RouterConfig read(Settings site) {
        Optional<String> bindHost =
                site.optionalText(YarnConfiguration.ROUTER_BIND_HOST).value();
        Setting<String> store = site.text("heddle.router.store", "sqlite").map(text -> text.toLowerCase(Locale.ROOT));
        if (!Set.of("sqlite", "zookeeper").contains(store.value())) {
            throw store.invalid("no such store. Write sqlite, or zookeeper for routers on several machines.");
        }
        Setting<Boolean> partial = site.flag(PARTIAL_ANSWERS, true);
        Identities.honour(site);
        return new RouterConfig(
                new Port.Config(
                        site.address(
                                YarnConfiguration.ROUTER_CLIENTRM_ADDRESS,
                                "0.0.0.0",
                                YarnConfiguration.DEFAULT_ROUTER_CLIENTRM_PORT),
                        bindHost,
                        HANDLERS),
                new Port.Config(
                        site.address(
                                YarnConfiguration.RM_SCHEDULER_ADDRESS,
                                "0.0.0.0",
                                YarnConfiguration.DEFAULT_RM_SCHEDULER_PORT),
                        bindHost,
                        HANDLERS),
                Login.Config.read(site, YarnConfiguration.ROUTER_PRINCIPAL, YarnConfiguration.ROUTER_KEYTAB),
                site.flag(CommonConfigurationKeysPublic.HADOOP_SECURITY_AUTHORIZATION, false)
                        .value(),
                UserLimits.read(site),
                site.millis("heddle.router.deadline-ms", 3_000)
                        .atLeast(10)
                        .atMost(60_000)
                        .value(),
                partial.orElse(true),
                store.value().equals("zookeeper")
                        ? Optional.of(Ensemble.read(site, "a router with " + store.keyAndValue()))
                        : Optional.empty());
    }

    /** For {@code heddle check}, and for daemons that share the file: reads all that a router would, if the file is a router's. */
    public static void check(Settings site) {
        NamedClusters clusters = NamedClusters.read(site);
        if ((site.isSet(YarnConfiguration.ROUTER_CLIENTRM_ADDRESS) && site.isSet(NamedClusters.NAMES))
                || !site.keysUnder("heddle.router.").isEmpty()) {
            read(site).zooKeeper().ifPresent(ensemble -> Ensemble.parent(site));
            Rules.read(site, clusters);
        }
    }
}
