package dev.heddle.fleet.config;

import dev.heddle.fleet.FleetException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A folder of layered values: {@code values.yaml} in it, and in the folder of each site, stage, service and cluster.
 *
 * @param name what to call the folder in messages and origins
 */
public record Layers(Path folder, String name, Values.Witness witness) {
    public static final String FILE = "values.yaml";

    private static final int MAX_TARGETS = 10_000;
    private static final int MAX_SUGGESTIONS = 10;

    public Layers(Path folder, String name) {
        this(folder, name, Values.Witness.NONE);
    }

    public static Layers in(Path folder) {
        if (!Files.isDirectory(folder)) {
            throw new FleetException(
                    "%s: no such folder. Name the one that holds the fleet's %s files.".formatted(folder, FILE));
        }
        return new Layers(folder, folder.toString());
    }

    /** Every target whose cluster's folder exists, in the order of their paths. */
    public List<Target> targets() {
        List<Path> level = List.of(folder);
        for (int depth = 0; depth < 4; depth++) {
            level = level.stream()
                    .flatMap(parent -> list(parent).stream())
                    .filter(child -> Target.isName(child.getFileName().toString()) && Files.isDirectory(child))
                    .limit(MAX_TARGETS + 1)
                    .toList();
            if (level.size() > MAX_TARGETS) {
                throw new FleetException("%s has more than %d folders on one level. Is it the fleet's folder?"
                        .formatted(name, MAX_TARGETS));
            }
        }
        return level.stream()
                .map(path -> Target.parse(path.subpath(path.getNameCount() - 4, path.getNameCount())
                        .toString()))
                .toList();
    }

    /** The known target with this path or group name. */
    public Target find(String text) {
        if (text.contains("/")) {
            return requireKnown(Target.parse(text));
        }
        List<Target> named = targets().stream()
                .filter(target -> target.groupName().equals(text))
                .toList();
        if (named.size() > 1) {
            throw new FleetException(
                    "The group name %s fits %s. Write SITE/STAGE/SERVICE/CLUSTER.".formatted(text, named));
        }
        return named.stream()
                .findFirst()
                .orElseThrow(() -> unknown(text, "no cluster's folder in %s has that group name".formatted(name)));
    }

    /** The values of the top layer alone. */
    public Values top() {
        return read(Path.of(FILE));
    }

    public Values values(Target target) {
        return files(target).stream().map(this::read).reduce(Values.NONE, Values::under);
    }

    /** The files that may hold a target's values, relative to the folder, from the top down. */
    public List<Path> files(Target target) {
        List<Path> files = new ArrayList<>(List.of(Path.of(FILE)));
        Path layer = Path.of("");
        for (String part : requireKnown(target).parts()) {
            layer = layer.resolve(part);
            files.add(layer.resolve(FILE));
        }
        return files;
    }

    private Values read(Path file) {
        Path shown = Path.of(name).resolve(file);
        for (Path sibling : list(folder.resolve(file).resolveSibling("."))) {
            String fileName = sibling.getFileName().toString();
            if (!fileName.equals(FILE) && fileName.matches("(?i)values?\\.ya?ml(\\.txt)?")) {
                throw new FleetException(
                        "%s: would be ignored. Name it %s.".formatted(shown.resolveSibling(fileName), FILE));
            }
        }
        return new Values(
                ValuesFile.read(folder.resolve(file), shown.toString()).all(), witness);
    }

    private Target requireKnown(Target target) {
        if (!Files.isDirectory(folder.resolve(target.toString()))) {
            throw unknown(
                    target.toString(), "there is no folder " + Path.of(name).resolve(target.toString()));
        }
        return target;
    }

    private FleetException unknown(String text, String cause) {
        List<Target> known = targets();
        String some =
                known.stream().limit(MAX_SUGGESTIONS).map(Target::toString).collect(Collectors.joining(", "));
        return new FleetException("Unknown target %s: %s. %s"
                .formatted(
                        text,
                        cause,
                        known.isEmpty()
                                ? "Make the folder SITE/STAGE/SERVICE/CLUSTER there."
                                : "Known: " + some + (known.size() > MAX_SUGGESTIONS ? " and more." : ".")));
    }

    private static List<Path> list(Path parent) {
        try (Stream<Path> children = Files.list(parent)) {
            return children.sorted().toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
