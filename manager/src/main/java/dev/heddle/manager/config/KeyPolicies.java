package dev.heddle.manager.config;

import dev.heddle.cluster.ClusterConfig;
import dev.heddle.yarn.config.Setting;
import dev.heddle.yarn.config.Settings;
import dev.heddle.yarn.token.RollingKey;
import java.security.Security;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Locale;

/** How the keys behind each kind of token are made and rolled. */
public record KeyPolicies(RollingKey.Policy masters, RollingKey.Policy nodes, RollingKey.Policy containers) {
    static KeyPolicies read(Settings site, ClusterConfig cluster) {
        return new KeyPolicies(
                policy(site, "am-rm-tokens", cluster.masterExpiry()),
                policy(site, "nm-tokens", cluster.nodeExpiry()),
                policy(site, "container-tokens", cluster.nodeExpiry()));
    }

    /** Whoever has not called within one and a half times its expiry is gone, and needs no key. */
    private static RollingKey.Policy policy(Settings site, String kind, Duration expiry) {
        Setting<String> algorithm = site.text("hadoop.security.secret-manager.key-generator.algorithm", "HmacSHA1");
        if (algorithm.isSet()
                && !Security.getAlgorithms("Mac").contains(algorithm.value().toUpperCase(Locale.ROOT))) {
            throw algorithm.invalid("this Java has no such algorithm. Use HmacSHA256, on every node.");
        }
        Duration interval = site.seconds(ManagerConfig.MANAGER + kind + ".master-key-rolling-interval-secs", 86_400)
                .atLeast(1)
                .value();
        return new RollingKey.Policy(
                algorithm.value(),
                site.integer("hadoop.security.secret-manager.key-length", 64)
                        .atLeast(64)
                        .atMost(4096)
                        .value(),
                interval,
                Collections.min(List.of(expiry.plus(expiry.dividedBy(2)), interval.dividedBy(2))));
    }
}
