package dev.heddle.manager.config;

import static java.util.Objects.requireNonNull;

import dev.heddle.cluster.ClusterConfig;
import dev.heddle.manager.access.Gatekeeper;
import dev.heddle.manager.access.NodePrincipal;
import dev.heddle.manager.election.Election;
import dev.heddle.manager.history.Archive;
import dev.heddle.manager.loans.BorrowConfig;
import dev.heddle.manager.masters.Launcher;
import dev.heddle.manager.nodes.HostLists;
import dev.heddle.manager.nodes.Racks;
import dev.heddle.manager.notices.NoticeConfig;
import dev.heddle.manager.retention.LogRetention;
import dev.heddle.manager.tokens.TokenConfig;
import dev.heddle.scheduler.queue.Governed;
import dev.heddle.yarn.config.Setting;
import dev.heddle.yarn.config.Settings;
import dev.heddle.yarn.security.Identities;
import dev.heddle.yarn.security.Login;
import dev.heddle.yarn.security.UserLimits;
import dev.heddle.yarn.security.WebSignIn;
import dev.heddle.yarn.wire.Limits;
import dev.heddle.yarn.wire.Submissions;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;

/**
 * Every setting that the manager honours, but for the queue file's.
 *
 * @param addresses by manager id; a manager that is alone has the empty id
 * @param pair absent for a manager that is alone
 * @param checksProtocolAccess whether {@code hadoop-policy.xml} says who may connect
 * @param sendsIncreases whether an agent hears of a container's growth from the manager, and not from its master
 * @param logRetention absent if uploaded logs are never deleted
 * @param logSearch the address at which shipped lines are searched, with {@code {application}} for the id
 */
public record ManagerConfig(
        Map<String, Addresses> addresses,
        Optional<Election.Config> pair,
        ClusterConfig cluster,
        Epochs epochs,
        BorrowConfig borrowing,
        KeyPolicies keys,
        Login.Config login,
        NodePrincipal nodePrincipal,
        TokenConfig tokens,
        Submissions.TagRules tags,
        Gatekeeper.Config access,
        WebSignIn.Config signIn,
        UserLimits limits,
        boolean checksProtocolAccess,
        boolean parallelPlacement,
        boolean sendsIncreases,
        int maxJobHistories,
        Launcher.Config launcher,
        Racks.Config racks,
        Archive.Config history,
        NoticeConfig notices,
        boolean uploadsLogs,
        Optional<LogRetention.Config> logRetention,
        Optional<String> logSearch) {
    static final String MANAGER = "yarn.resourcemanager.";

    /** Opens no socket and writes nothing. */
    public static ManagerConfig read(Settings site) {
        Login.Config login = Login.Config.read(site, MANAGER);
        Optional<Election.Config> pair = Election.Config.read(site);
        Map<String, Addresses> addresses = new LinkedHashMap<>();
        pair.map(Election.Config::ids).orElse(List.of("")).forEach(id -> addresses.put(id, Addresses.read(site, id)));
        honourWhatAlwaysHolds(site);
        HostLists.honour(site);
        Identities.honour(site);
        site.honour("heddle.data.dir");
        ClusterConfig cluster = ClusterRules.read(site);
        BorrowConfig borrowing = BorrowConfig.read(site);
        return new ManagerConfig(
                Collections.unmodifiableMap(addresses),
                pair,
                cluster,
                Epochs.read(site, borrowing.name()),
                borrowing,
                KeyPolicies.read(site, cluster),
                login,
                NodePrincipal.read(site),
                TokenConfig.read(site, cluster.nodeExpiry()),
                new Submissions.TagRules(
                        governed(site.integer(MANAGER + "application.max-tags", 10)
                                .atLeast(0)),
                        governed(site.integer(MANAGER + "application.max-tag.length", 100)
                                .atLeast(1)
                                .atMost(Limits.NAME_CHARS)),
                        site.flag(MANAGER + "application-tag-based-placement.force-lowercase", true)
                                .value()),
                Gatekeeper.Config.read(site),
                WebSignIn.Config.read(site, MANAGER),
                UserLimits.read(site),
                site.flag("hadoop.security.authorization", false).value(),
                site.flag("heddle.scheduler.parallel-placement", false).value(),
                site.flag(MANAGER + "auto-update.containers", false).value(),
                site.integer("heddle.sizing.max-jobs", 10_000)
                        .atLeast(1)
                        .atMost(1_000_000)
                        .value(),
                Launcher.Config.read(site),
                Racks.Config.read(site),
                Archive.Config.read(site),
                NoticeConfig.read(site),
                site.flag("yarn.log-aggregation-enable", false).value(),
                LogRetention.Config.read(site),
                logSearch(site));
    }

    private static Optional<String> logSearch(Settings site) {
        Setting<Optional<String>> url = site.optionalText("heddle.logs.search-url");
        if (url.value()
                .filter(text -> !text.matches("https?://.*\\{application}.*"))
                .isPresent()) {
            throw url.invalid("this is no web address with {application} in it. See docs/logs.md for an example.");
        }
        return url.value();
    }

    /** Which of the configured managers this process is. May wait for DNS. */
    public String ownId() {
        if (pair.isEmpty()) {
            return "";
        }
        Setting<Optional<String>> named = pair.get().id();
        return named.value().orElseGet(() -> {
            List<String> local = addresses.keySet().stream()
                    .filter(id -> addressesOf(id).areLocal())
                    .toList();
            if (local.size() != 1) {
                throw named.invalid(
                        "%d of the managers have an address of this machine. Set this key to say which one this is."
                                .formatted(local.size()));
            }
            return local.get(0);
        });
    }

    public Addresses addressesOf(String id) {
        return requireNonNull(addresses.get(id));
    }

    /** These cannot be switched off, so a site that tries is told that its key is ignored. */
    private static void honourWhatAlwaysHolds(Settings site) {
        Configuration values = site.hadoop();
        Stream.of(
                        MANAGER + "recovery.enabled",
                        MANAGER + "work-preserving-recovery.enabled",
                        MANAGER + "ha.automatic-failover.embedded",
                        "yarn.node-labels.enabled")
                .filter(key -> values.getBoolean(key, false))
                .forEach(site::honour);
    }

    static <T> Governed<T> governed(Setting<T> setting) {
        return new Governed<>(setting.value(), setting.key());
    }
}
