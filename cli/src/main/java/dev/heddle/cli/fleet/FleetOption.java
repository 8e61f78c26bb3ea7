package dev.heddle.cli.fleet;

import dev.heddle.cli.shell.Installation;
import dev.heddle.fleet.Fleet;
import dev.heddle.fleet.config.Layers;
import java.nio.file.Path;
import picocli.CommandLine.Option;

/** {@code --config}: which fleet a command means. */
final class FleetOption {
    static final String TARGET = "SITE/STAGE/SERVICE/CLUSTER, or the group name SERVICE-CLUSTER-STAGE-SITE.";

    @Option(
            names = "--config",
            required = true,
            paramLabel = "DIR",
            description = "The folder of layered values.yaml files.")
    Path dir = Path.of("");

    Layers layers() {
        return Layers.in(dir);
    }

    Fleet open() {
        return new Fleet(layers(), Installation.home());
    }
}
