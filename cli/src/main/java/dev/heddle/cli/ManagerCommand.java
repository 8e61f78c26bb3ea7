package dev.heddle.cli;

import dev.heddle.cli.shell.Cleanup;
import dev.heddle.cli.shell.Logging;
import dev.heddle.manager.Manager;
import dev.heddle.yarn.config.Settings;
import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(name = "manager", description = "Run the cluster's manager in the foreground.")
final class ManagerCommand implements Callable<Integer> {
    @Mixin
    ConfOption conf = new ConfOption();

    @Override
    public Integer call() throws IOException, InterruptedException {
        Logging.forDaemon();
        Settings settings = conf.daemonSettings();
        try (Cleanup cleanup = new Cleanup()) {
            Manager manager = cleanup.open(() -> Manager.start(settings, new FleetWatch(settings)));
            Daemons.nameIgnoredKeys(settings);
            manager.awaitEnd();
        }
        return 0;
    }
}
