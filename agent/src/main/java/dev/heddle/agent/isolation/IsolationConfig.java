package dev.heddle.agent.isolation;

import dev.heddle.agent.cgroups.Controller;
import dev.heddle.agent.cgroups.Hierarchy;
import dev.heddle.agent.image.ImageConfig;
import dev.heddle.agent.users.Users;
import dev.heddle.yarn.config.Settings;
import java.nio.file.Path;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;

/** Everything that a site can ask for to keep containers apart. By default it is nothing. */
public record IsolationConfig(
        Hierarchy.Config cgroups,
        Limits.Config limits,
        Optional<Bandwidth.Config> bandwidth,
        Optional<Topology> numa,
        Gpus.Config gpus,
        Optional<Users.Config> users,
        ImageConfig images) {

    public static IsolationConfig read(Settings site) {
        // Stock wants it to be private to root, so it is read only where it matters.
        Supplier<Settings> executorFile = () -> ExecutorFile.read(site);
        Path root = systemRoot(site);
        return new IsolationConfig(
                Hierarchy.Config.read(site),
                Limits.Config.read(site),
                Bandwidth.Config.read(site),
                Topology.read(site, root),
                Gpus.Config.read(site, root),
                Users.Config.read(site, executorFile),
                ImageConfig.read(site, executorFile));
    }

    /** Where the machine's description is read: {@code sys}, {@code dev} and {@code proc/sys}. */
    public static Path systemRoot(Settings site) {
        return Path.of(site.text("heddle.agent.system-root", "/").value());
    }

    /** None if containers need no cgroups. */
    Set<Controller> controllers() {
        Set<Controller> needed = limits.controllers();
        bandwidth.ifPresent(wanted -> needed.add(Controller.NETWORK_CLASS));
        numa.ifPresent(wanted -> needed.add(Controller.CPUSET));
        if (images.allowed().value()) {
            needed.add(Controller.CPU_TIME);
        }
        return needed;
    }
}
