package dev.heddle.fleet.host;

import dev.heddle.fleet.config.Target;
import dev.heddle.fleet.trust.Ticket;
import java.nio.file.Path;

/**
 * What tells one machine from the others of its target.
 *
 * @param id the machine's, as its provider lists it
 * @param data where the host keeps packages, logs and its own state
 * @param root what the destinations in {@code appspec.yml} are under
 * @param heddle the installation that hooks get, unless the package has its own
 */
public record HostConfig(Ticket ticket, String id, String address, Path data, Path root, Path heddle) {
    public HostConfig {
        Target.requireName("machine id", id);
        data = data.toAbsolutePath().normalize();
        root = root.toAbsolutePath().normalize();
    }

    /** Where an absolute path of {@code appspec.yml} is on this machine. */
    Path onDisk(Path path) {
        return root.resolve(Path.of("/").relativize(path));
    }
}
