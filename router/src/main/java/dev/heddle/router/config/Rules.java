package dev.heddle.router.config;

import dev.heddle.cluster.routing.Rule;
import dev.heddle.yarn.config.NamedCluster;
import dev.heddle.yarn.config.NamedClusters;
import dev.heddle.yarn.config.Problem;
import dev.heddle.yarn.config.Setting;
import dev.heddle.yarn.config.Settings;
import java.util.List;
import java.util.Set;

/** Reads the site's rules on where applications go. */
public final class Rules {
    private static final String NAMES = "heddle.router.rules";
    private static final int MAX_RULES = 1_000;

    private Rules() {}

    public static List<Rule> read(Settings site, NamedClusters known) {
        Setting<List<String>> names = site.list(NAMES);
        if (names.value().size() > MAX_RULES
                || !names.value().stream().allMatch(name -> name.matches("[\\w-]{1,63}"))) {
            throw names.invalid(
                    "list at most %d names of letters, digits, - and _, with commas between.".formatted(MAX_RULES));
        }
        return names.value().stream().map(name -> rule(site, name, known)).toList();
    }

    private static Rule rule(Settings site, String name, NamedClusters known) {
        String keys = "heddle.router.rule." + name + ".";
        Setting<List<String>> clusters = site.list(keys + "clusters");
        Setting<List<String>> dataCentres = site.list(keys + "data-centres");
        if (clusters.value().isEmpty() && dataCentres.value().isEmpty()) {
            throw clusters.invalid("the rule %s leads nowhere. List clusters here, or data centres in %s."
                    .formatted(name, dataCentres.key()));
        }
        for (String cluster : clusters.value()) {
            if (known.named(cluster).isEmpty()) {
                throw clusters.invalid(known.unknown(cluster));
            }
        }
        for (String dataCentre : dataCentres.value()) {
            if (known.all().stream().map(NamedCluster::dataCentre).noneMatch(dataCentre::equals)) {
                throw dataCentres.invalid("no cluster is in %s. Correct it, or set %s."
                        .formatted(Problem.quote(dataCentre), NamedClusters.key("NAME", "data-centre")));
            }
        }
        Rule rule = new Rule(
                name,
                Set.copyOf(site.list(keys + "users").value()),
                Set.copyOf(site.list(keys + "queues").value()),
                Set.copyOf(site.list(keys + "labels").value()),
                Set.copyOf(clusters.value()),
                Set.copyOf(dataCentres.value()));
        // Ignored like other keys, a misspelt condition would make the rule match everything.
        for (String key : site.keysUnder(keys)) {
            if (!site.isHonoured(key)) {
                throw site.text(key, "")
                        .invalid("a rule has no such part. Write users, queues, labels, clusters or data-centres.");
            }
        }
        return rule;
    }
}
