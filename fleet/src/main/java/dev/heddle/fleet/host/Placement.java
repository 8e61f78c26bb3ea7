package dev.heddle.fleet.host;

import static java.util.Objects.requireNonNull;

import dev.heddle.fleet.FleetException;
import dev.heddle.fleet.bundle.AppSpec;
import dev.heddle.fleet.repository.WholeFile;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.UserPrincipalLookupService;
import java.nio.file.attribute.UserPrincipalNotFoundException;
import java.util.Map;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;

/** Copies a version's files to their destinations, and takes them away again. It deletes only what a version put there. */
record Placement(HostConfig config, StateFile state) {
    /** Deletes the installed files, except those that are about to be replaced. */
    void keepOnly(SortedSet<String> next) throws IOException {
        for (String file : state.get().files()) {
            if (!next.contains(file) && !Files.isDirectory(Path.of(file), LinkOption.NOFOLLOW_LINKS)) {
                Files.deleteIfExists(Path.of(file));
            }
        }
        state.set(state.get().owning(next));
    }

    /** Replaces the last version's files. If one is in the way, nothing is changed. */
    void install(Revision revision) throws IOException {
        SortedMap<Path, Path> sources = plan(revision);
        keepOnly(sources.entrySet().stream()
                .filter(each -> !Files.isDirectory(each.getValue()))
                .map(each -> config.onDisk(each.getKey()).toString())
                .collect(Collectors.toCollection(TreeSet::new)));
        for (Map.Entry<Path, Path> each : sources.entrySet()) {
            Path path = config.onDisk(each.getKey());
            boolean isFolder = Files.isDirectory(each.getValue());
            if (!isFolder) {
                WholeFile.write(path, draft -> {
                    Files.copy(each.getValue(), draft);
                    permit(revision.spec(), each.getKey(), false, draft);
                });
            } else if (!Files.isDirectory(path)) {
                permit(revision.spec(), each.getKey(), true, Files.createDirectories(path));
            }
        }
    }

    /** The source of each destination. */
    private SortedMap<Path, Path> plan(Revision revision) throws IOException {
        SortedMap<Path, Path> sources = new TreeMap<>();
        SortedMap<String, Path> entries = revision.bundle().entries();
        for (AppSpec.Mapping mapping : revision.spec().files()) {
            Path source = revision.bundle().folder().resolve(mapping.source());
            Path base = Files.isDirectory(source) ? source : requireNonNull(source.getParent());
            sources.put(mapping.destination(), base);
            for (Path entry : entries.values().stream()
                    .filter(each -> each.startsWith(source))
                    .toList()) {
                Path destination = mapping.destination().resolve(base.relativize(entry));
                Path path = config.onDisk(destination);
                boolean isInTheWay = !Files.isDirectory(entry)
                        && Files.exists(path, LinkOption.NOFOLLOW_LINKS)
                        && !state.get().files().contains(path.toString());
                if (isInTheWay && revision.spec().existing() == AppSpec.Existing.DISALLOW) {
                    throw new FleetException(
                            "%s: %s exists, and no version installed it. Remove it, or set file_exists_behavior to OVERWRITE or RETAIN."
                                    .formatted(mapping.place(), path));
                }
                if (!isInTheWay || revision.spec().existing() == AppSpec.Existing.OVERWRITE) {
                    sources.put(destination, entry);
                }
            }
        }
        return sources;
    }

    private static void permit(AppSpec spec, Path destination, boolean isFolder, Path path) throws IOException {
        UserPrincipalLookupService accounts = path.getFileSystem().getUserPrincipalLookupService();
        for (AppSpec.Permission permission : spec.permissions().stream()
                .filter(each -> each.covers(destination, isFolder))
                .toList()) {
            try {
                if (permission.owner() != null) {
                    Files.setOwner(path, accounts.lookupPrincipalByName(permission.owner()));
                }
                if (permission.group() != null) {
                    Files.setAttribute(path, "posix:group", accounts.lookupPrincipalByGroupName(permission.group()));
                }
                if (permission.mode() != null) {
                    Files.setAttribute(path, "unix:mode", permission.mode());
                }
            } catch (UserPrincipalNotFoundException e) {
                throw new FleetException(
                        "%s: this machine has no account %s.".formatted(permission.place(), e.getName()), e);
            } catch (FileSystemException e) {
                throw new FleetException(
                        "%s: the owner or mode of %s cannot be set. Run heddle fleet host as root."
                                .formatted(permission.place(), destination),
                        e);
            }
        }
    }
}
