package dev.heddle.manager.loans;

import dev.heddle.cluster.loan.EpochRange;
import dev.heddle.cluster.loan.Federation;
import dev.heddle.cluster.loan.Hindrance;
import dev.heddle.yarn.config.NamedCluster;
import dev.heddle.yarn.config.NamedClusters;
import dev.heddle.yarn.config.Problem;
import dev.heddle.yarn.config.Setting;
import dev.heddle.yarn.config.Settings;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Which clusters a manager may borrow from.
 *
 * @param others the site's clusters beside this one
 * @param dataCentres those that it may borrow from: its own, and any that a rule names
 */
public record BorrowConfig(boolean enabled, String name, List<NamedCluster> others, Set<String> dataCentres) {
    private static final String ENABLED = "heddle.borrow.enabled";
    private static final String DATA_CENTRES = "heddle.borrow.data-centres";

    /** Opens no other cluster's folder. */
    public static BorrowConfig read(Settings site) {
        boolean enabled = site.flag(ENABLED, false).value();
        NamedClusters clusters = NamedClusters.read(site);
        Setting<List<String>> further = site.list(DATA_CENTRES);
        if (!enabled && clusters.all().isEmpty()) {
            return new BorrowConfig(false, "", List.of(), Set.of());
        }
        Setting<String> name = site.text("yarn.resourcemanager.cluster-id", "");
        Optional<NamedCluster> own = clusters.named(name.value());
        if (enabled && own.isEmpty()) {
            throw name.invalid("with %s, this must be the cluster's own name in %s. %s"
                    .formatted(ENABLED, NamedClusters.NAMES, clusters.unknown(name.value())));
        }
        for (String dataCentre : further.value()) {
            if (clusters.all().stream()
                    .noneMatch(cluster -> cluster.dataCentre().equals(dataCentre))) {
                throw further.invalid("no cluster is in %s. Correct it, or set %s."
                        .formatted(Problem.quote(dataCentre), NamedClusters.key("NAME", "data-centre")));
            }
        }
        Set<String> dataCentres = new HashSet<>(further.value());
        own.ifPresent(cluster -> dataCentres.add(cluster.dataCentre()));
        return new BorrowConfig(
                enabled,
                name.value(),
                own.isEmpty()
                        ? List.of()
                        : clusters.all().stream()
                                .filter(cluster -> !cluster.name().equals(name.value()))
                                .toList(),
                dataCentres);
    }

    Federation federation(EpochRange epochs) {
        return new Federation(name, epochs, others.stream().map(this::member).toList());
    }

    /** Whether the manager keeps in touch with it. */
    boolean calls(NamedCluster cluster) {
        return enabled && dataCentres.contains(cluster.dataCentre());
    }

    private Federation.Member member(NamedCluster cluster) {
        Hindrance bar = null;
        if (!enabled) {
            bar = new Hindrance("Borrowing is off. Set %s to switch it on.".formatted(ENABLED), ENABLED);
        } else if (!calls(cluster)) {
            bar = new Hindrance(
                    "That is in another data centre, which %s does not name.".formatted(DATA_CENTRES), DATA_CENTRES);
        } else if (cluster.draining()) {
            bar = new Hindrance("It is draining.", NamedClusters.key(cluster.name(), "draining"));
        }
        return new Federation.Member(cluster.name(), calls(cluster), bar);
    }
}
