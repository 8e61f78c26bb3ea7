package dev.heddle.yarn.config;

import static java.util.stream.Collectors.joining;

import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/** The clusters that a site's files name, in their order there. */
public record NamedClusters(List<NamedCluster> all) {
    public static final String NAMES = "heddle.clusters";
    private static final int MAX_CLUSTERS = 100;

    /** Lower case, because YARN's clients fold the case of the tag that names one. */
    private static final Pattern NAME = Pattern.compile("[a-z0-9][a-z0-9_-]{0,62}");

    /** Opens none of their folders. */
    public static NamedClusters read(Settings site) {
        Setting<List<String>> names = site.list(NAMES);
        if (names.value().size() > MAX_CLUSTERS) {
            throw names.invalid("too many. Name at most " + MAX_CLUSTERS + ".");
        }
        Set<String> seen = new HashSet<>();
        for (String name : names.value()) {
            if (!NAME.matcher(name).matches()) {
                throw names.invalid(
                        "%s cannot be a cluster's name. Use up to 63 lower-case letters, digits, - and _, with commas between names."
                                .formatted(Problem.quote(name)));
            } else if (!seen.add(name)) {
                throw names.invalid(name + " is named twice. Remove one.");
            }
        }
        return new NamedClusters(
                names.value().stream().map(name -> cluster(site, name)).toList());
    }

    /** The key of one of a cluster's settings. */
    public static String key(String name, String ending) {
        return "heddle.cluster." + name + "." + ending;
    }

    public Optional<NamedCluster> named(String name) {
        return all.stream().filter(each -> each.name().equals(name)).findAny();
    }

    /** By the names' alphabetical order, so that each cluster's files may list them in any. */
    public Stamps stampsOf(String name) {
        int turn = all.stream().map(NamedCluster::name).sorted().toList().indexOf(name);
        return turn < 0 ? Stamps.ALL : new Stamps(turn, all.size() + 1);
    }

    /** Routers share the last turn, since their store tells their ids apart. */
    public Stamps stampsOfRouters() {
        return new Stamps(all.size(), all.size() + 1);
    }

    /** What to tell somebody who has asked for a cluster that is not here. */
    public String unknown(String name) {
        return "No cluster is named %s. %s"
                .formatted(
                        Problem.quote(name),
                        all.isEmpty()
                                ? "None is known: list them in " + NAMES + "."
                                : all.stream().map(NamedCluster::name).collect(joining(", ", "Known: ", ".")));
    }

    private static NamedCluster cluster(Settings site, String name) {
        Setting<String> conf = site.text(key(name, "conf"), "");
        if (conf.value().isEmpty()) {
            throw conf.invalid("%s names this cluster. Give the folder of its yarn-site.xml.".formatted(NAMES));
        }
        Path folder;
        try {
            folder = site.dir().resolve(conf.value()).toAbsolutePath().normalize();
        } catch (InvalidPathException e) {
            throw conf.invalid("this is not a path. Give the folder of the cluster's yarn-site.xml.");
        }
        return new NamedCluster(
                name,
                folder,
                site.text(key(name, "data-centre"), "").value(),
                site.flag(key(name, "draining"), false).value());
    }
}
