package dev.heddle.agent.services;

import dev.heddle.agent.disk.Disks;
import dev.heddle.agent.files.UserFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.util.DiskChecker.DiskErrorException;
import org.apache.hadoop.yarn.server.api.AuxiliaryLocalPathHandler;

/** Finds a service's relative paths in the local folders. A full disk still serves the shuffle data that it holds. */
public final class LocalPaths implements AuxiliaryLocalPathHandler {
    private final Disks disks;
    private final UserFiles files;

    public LocalPaths(Disks disks, UserFiles files) {
        this.files = files;
        this.disks = disks;
    }

    @Override
    public Path getLocalPathForRead(String path) throws IOException {
        return getAllLocalPathsForRead(path).stream()
                .findFirst()
                .orElseThrow(() -> new DiskErrorException(path + " is in none of the local folders"));
    }

    @Override
    public List<Path> getAllLocalPathsForRead(String path) throws IOException {
        String relative = inside(path);
        List<Path> found = new ArrayList<>();
        for (java.nio.file.Path local : disks.allLocal()) {
            if (Files.exists(local.resolve(relative), LinkOption.NOFOLLOW_LINKS)) {
                found.add(new Path(files.pin(local.resolve(relative)).toString()));
            }
        }
        return found;
    }

    @Override
    public Path getLocalPathForWrite(String path) throws IOException {
        return getLocalPathForWrite(path, 0);
    }

    @Override
    public Path getLocalPathForWrite(String path, long size) throws IOException {
        java.nio.file.Path file = disks.anyOf(disks.usableLocal().stream()
                        .filter(local -> Disks.Space.of(local).freeBytes() >= size)
                        .toList())
                .resolve(inside(path));
        Files.createDirectories(file.resolveSibling(""));
        return new Path(file.toString());
    }

    /** The shuffle builds its paths from ids in a request. */
    private static String inside(String path) throws IOException {
        if (List.of(path.split("/", -1)).contains("..")) {
            throw new DiskErrorException(path + " leads out of its folder");
        }
        return path.replaceFirst("^/+", "");
    }
}
