package dev.heddle.cli;

import dev.heddle.cli.fleet.FleetWatch;
import dev.heddle.manager.Manager;
import dev.heddle.yarn.config.Settings;
import dev.heddle.yarn.daemon.Daemon;
import picocli.CommandLine.Command;

@Command(name = "manager", description = "Run the cluster's manager in the foreground.")
final class ManagerCommand extends DaemonCommand {
    @Override
    Daemon start(Settings settings) {
        return Manager.start(settings, new FleetWatch(settings));
    }
}
