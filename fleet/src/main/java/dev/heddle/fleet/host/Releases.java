package dev.heddle.fleet.host;

import dev.heddle.fleet.bundle.Bundle;
import dev.heddle.fleet.bundle.Release;
import dev.heddle.fleet.repository.Repository;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.Comparator;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;

/** The versions that a host has fetched, verified, unpacked and filled in. The last few are kept, for going back. */
record Releases(HostConfig config, Repository repository) {
    private static final int KEPT = 5;

    /** Touches nothing of the service, so a package that is refused here costs it nothing. */
    Revision fetch(Release release) throws IOException {
        Path folder = folder(release);
        if (Files.notExists(folder)) {
            Path scratch = clearedScratch();
            try {
                Path unpacked = Files.createDirectories(scratch.resolve("release/files"));
                release.unpack(repository, config.ticket().target(), scratch.resolve("package.zip"), unpacked);
                Files.createDirectories(all());
                Files.move(scratch.resolve("release"), folder, StandardCopyOption.ATOMIC_MOVE);
            } finally {
                FileUtils.deleteDirectory(scratch.toFile());
            }
        }
        return new Revision(
                config,
                release,
                new Bundle(folder.resolve("files"), release.name(config.ticket().target())),
                Files.createDirectories(folder.resolve("logs")));
    }

    /** Marks a version as the last used, and drops the oldest. */
    void keep(Release release) throws IOException {
        Files.setLastModifiedTime(folder(release), FileTime.from(Instant.now()));
        try (Stream<Path> folders = Files.list(all())) {
            for (File old : folders.filter(each -> !each.equals(folder(release)))
                    .map(Path::toFile)
                    .sorted(Comparator.comparingLong(File::lastModified).reversed())
                    .skip(KEPT - 1)
                    .toList()) {
                // Moved first, so that a crash leaves no half of a version under its name.
                FileUtils.deleteDirectory(
                        Files.move(old.toPath(), clearedScratch()).toFile());
            }
        }
    }

    /** A path with nothing at it, whatever a crash had left there. */
    private Path clearedScratch() throws IOException {
        Path scratch = config.data().resolve("scratch");
        FileUtils.deleteDirectory(scratch.toFile());
        return scratch;
    }

    private Path all() {
        return config.data().resolve("releases");
    }

    private Path folder(Release release) {
        return all().resolve(release.version() + "-" + release.sha256().substring(0, 12));
    }
}
