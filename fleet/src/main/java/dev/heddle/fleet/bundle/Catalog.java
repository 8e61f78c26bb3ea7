package dev.heddle.fleet.bundle;

import dev.heddle.fleet.FleetException;
import dev.heddle.fleet.config.FleetKeys;
import dev.heddle.fleet.config.Layers;
import dev.heddle.fleet.config.Target;
import dev.heddle.fleet.config.Values;
import dev.heddle.fleet.repository.Repository;
import dev.heddle.fleet.trust.FleetKey;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.commons.codec.digest.DigestUtils;
import org.jspecify.annotations.Nullable;

/** The versions in a repository. Each is signed, and never changes. */
public record Catalog(Repository repository, FleetKey key) {
    /** A stored version, with what it holds for each target, by the target's path. */
    public record Version(String service, String version, String sha256, SortedMap<String, Packed> targets) {}

    /** The digest stands for the values that reach the target's hosts. */
    public record Packed(String digest, boolean drainedByManager) {}

    /**
     * Packs a source with the layers of a service's targets, once it has been filled in for each of them.
     *
     * @param heddle an installation to pack too, or null
     * @param zip where to write the package
     */
    public Version publish(
            Bundle source, Layers layers, String service, String version, @Nullable Path heddle, Path zip)
            throws IOException {
        String name = keyOf(service, version);
        if (layers.folder().toRealPath().startsWith(source.folder().toRealPath())) {
            throw new FleetException(
                    "%s is inside the source %s, so every service's values would be packed. Move one of them."
                            .formatted(layers.name(), source.name()));
        }
        source.checkAppSpec();
        SortedMap<String, Path> entries = source.entries();
        SortedMap<String, Packed> targets = new TreeMap<>();
        for (Target target : layers.targets().stream()
                .filter(each -> each.service().equals(service))
                .toList()) {
            targets.put(target.toString(), check(source, layers, target));
            entries.put(Bundle.LAYERS + "/" + target, layers.folder().resolve(target.toString()));
            layers.files(target).stream()
                    .filter(file -> Files.exists(layers.folder().resolve(file)))
                    .forEach(file -> entries.put(
                            Bundle.LAYERS + "/" + file, layers.folder().resolve(file)));
        }
        if (targets.isEmpty()) {
            throw new FleetException(
                    "No target in %s has the service %s. Make the folder SITE/STAGE/%s/CLUSTER there, or give --service."
                            .formatted(layers.name(), service, service));
        }
        if (heddle != null) {
            for (String part : List.of("bin", "lib", "hadoop")) {
                new Bundle(heddle.resolve(part), heddle.resolve(part).toString())
                        .entries()
                        .forEach((path, file) -> entries.put(Bundle.HOME + "/" + part + "/" + path, file));
            }
        }
        Archive.write(entries, zip);
        Version made = new Version(service, version, Archive.sha256(zip), targets);
        find(service, version).ifPresent(stored -> requireSame(stored, made));
        repository.upload(new Release(version, made.sha256(), false).key(), zip);
        if (!repository.replace(name, null, key.sign(name, made))) {
            requireSame(find(service, version).orElseThrow(), made);
        }
        return made;
    }

    public Release release(Target target, String version) {
        Version stored = require(target, version);
        return new Release(version, stored.sha256(), packed(stored, target).drainedByManager());
    }

    /** Whether a target's values have been edited since a version was made, in a way that would reach its hosts. */
    public boolean isOutdated(Target target, String version, Layers layers) {
        return !packed(require(target, version), target).digest().equals(digest(layers.values(target)));
    }

    private static Packed check(Bundle source, Layers layers, Target target) throws IOException {
        try {
            Values values = source.checkedValues(layers, target);
            source.fillTemplates(values, target);
            Bundle.variables(values);
            return new Packed(
                    digest(layers.values(target)), ServiceProbes.read(values).byManager());
        } catch (FleetException e) {
            throw new FleetException("For %s: %s".formatted(target, e.getMessage()), e);
        }
    }

    private static String digest(Values values) {
        return DigestUtils.sha256Hex(values.all().entrySet().stream()
                .filter(each -> FleetKeys.reachesHosts(each.getKey()))
                .map(each -> each.getKey() + "=" + each.getValue().value())
                .collect(Collectors.joining("\0")));
    }

    private Version require(Target target, String version) {
        return find(target.service(), version)
                .orElseThrow(() -> new FleetException("There is no version %s of %s. Make it with heddle fleet package."
                        .formatted(version, target.service())));
    }

    private static Packed packed(Version stored, Target target) {
        return Optional.ofNullable(stored.targets().get(target.toString()))
                .orElseThrow(() -> new FleetException(
                        "Version %s of %s was made before the target %s, and has no values for it. Make a new version."
                                .formatted(stored.version(), stored.service(), target)));
    }

    private Optional<Version> find(String service, String version) {
        String name = keyOf(service, version);
        return repository.read(name).map(stored -> key.openSigned(name, stored.content(), Version.class));
    }

    private static void requireSame(Version stored, Version made) {
        if (!stored.sha256().equals(made.sha256())) {
            throw new FleetException(
                    "Version %s of %s exists, with other files or values. A version never changes: give a new one."
                            .formatted(made.version(), made.service()));
        }
    }

    private static String keyOf(String service, String version) {
        return "versions/%s/%s"
                .formatted(Target.requireName("service", service), Target.requireName("version", version));
    }
}
