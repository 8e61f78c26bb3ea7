package dev.heddle.fleet.bundle;

import dev.heddle.fleet.FleetException;
import dev.heddle.fleet.config.Target;
import dev.heddle.fleet.repository.Repository;
import java.io.IOException;
import java.nio.file.Path;

/**
 * A version of a package, as a target is to run it.
 *
 * @param drainedByManager whether its hosts are Heddle's agents
 */
public record Release(String version, String sha256, boolean drainedByManager) {
    /** Where its ZIP file is in the repository. */
    public String key() {
        return "packages/" + sha256 + ".zip";
    }

    /** What messages call it. */
    public String name(Target target) {
        return target.service() + "-" + version;
    }

    /** Downloads it to a file, verifies it, unpacks it into an empty folder, and fills it in for a target. */
    public Bundle unpack(Repository repository, Target target, Path zip, Path folder) throws IOException {
        repository.download(key(), zip);
        String found = Archive.sha256(zip);
        if (!found.equals(sha256)) {
            throw new FleetException(
                    "%s: the repository's %s has the SHA-256 %s, not the one that was signed. Make the version again with heddle fleet package."
                            .formatted(name(target), key(), found));
        }
        Archive.unpack(zip, name(target), folder);
        Bundle bundle = new Bundle(folder, name(target));
        bundle.checkAppSpec();
        bundle.configure(target);
        return bundle;
    }
}
