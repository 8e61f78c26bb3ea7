package dev.heddle.agent.users;

import static java.util.Objects.requireNonNull;

import dev.heddle.agent.disk.Layout;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The topmost folders that are not the agent's: each user's under {@code usercache}, each application's logs, and the public
 * cache. Only the agent can make or replace one, so its owner says whose everything in it is.
 */
record Homes(List<Path> locals, List<Path> logs) {
    /** A home, and the local or log folder that it is in. */
    record Home(Path root, Path folder) {
        boolean isPublic() {
            return folder.equals(Layout.publicCache(root));
        }

        /** Nothing if it does not exist. */
        Optional<Identity> owner() throws IOException {
            try {
                Map<String, Object> ids = Files.readAttributes(folder, "unix:uid,gid", LinkOption.NOFOLLOW_LINKS);
                return Optional.of(new Identity(
                        (Integer) requireNonNull(ids.get("uid")), (Integer) requireNonNull(ids.get("gid")), List.of()));
            } catch (NoSuchFileException e) {
                return Optional.empty();
            }
        }

        /** Where the agent keeps its own link to a file of this home. */
        Path mirrorOf(Path file) {
            return mirrors(root).resolve(root.relativize(file.normalize()));
        }

        void create(Identity owner) throws IOException {
            Path parent = Files.createDirectories(folder.resolveSibling(""));
            if (!parent.equals(root)) {
                Files.setPosixFilePermissions(parent, PosixFilePermissions.fromString("rwxr-xr-x"));
            }
            Files.createDirectory(folder);
            Files.setPosixFilePermissions(
                    folder, PosixFilePermissions.fromString(isPublic() ? "rwxr-xr-x" : "rwx------"));
            Files.setAttribute(folder, "unix:gid", owner.gid());
            Files.setAttribute(folder, "unix:uid", owner.uid());
        }
    }

    static Path mirrors(Path root) {
        return root.resolve(".served");
    }

    List<Path> roots() {
        return Stream.concat(locals.stream(), logs.stream()).toList();
    }

    Optional<Home> of(Path file) {
        Path path = file.normalize();
        return Stream.concat(
                        locals.stream()
                                .flatMap(local -> path.startsWith(Layout.publicCache(local))
                                        ? Stream.of(new Home(local, Layout.publicCache(local)))
                                        : childOf(Layout.users(local), path).map(folder -> new Home(local, folder))),
                        logs.stream()
                                .flatMap(log -> childOf(log, path)
                                        .filter(folder ->
                                                folder.getFileName().toString().startsWith("application_"))
                                        .map(folder -> new Home(log, folder))))
                .findFirst();
    }

    private static Stream<Path> childOf(Path parent, Path path) {
        return path.startsWith(parent) && !path.equals(parent)
                ? Stream.of(parent.resolve(path.getName(parent.getNameCount())))
                : Stream.empty();
    }
}
