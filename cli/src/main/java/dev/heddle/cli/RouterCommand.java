package dev.heddle.cli;

import dev.heddle.router.Router;
import dev.heddle.yarn.config.Settings;
import dev.heddle.yarn.daemon.Daemon;
import picocli.CommandLine.Command;

@Command(name = "router", description = "Serve many clusters at one address, in the foreground.")
final class RouterCommand extends DaemonCommand {
    @Override
    Daemon start(Settings settings) {
        return Router.start(settings);
    }
}
