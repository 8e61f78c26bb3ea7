package dev.heddle.cli;

import dev.heddle.cli.reach.ConfOption;
import dev.heddle.cli.shell.Cleanup;
import dev.heddle.cli.shell.Logging;
import dev.heddle.yarn.config.Settings;
import dev.heddle.yarn.daemon.Daemon;
import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Mixin;

/** Runs a daemon in the foreground, until it ends or a signal closes it. */
abstract class DaemonCommand implements Callable<Integer> {
    @Mixin
    ConfOption conf = new ConfOption();

    abstract Daemon start(Settings settings) throws IOException;

    @Override
    public Integer call() throws IOException, InterruptedException {
        Logging.forDaemon();
        Settings settings = conf.daemonSettings();
        try (Cleanup cleanup = new Cleanup()) {
            Daemon daemon = cleanup.open(() -> start(settings));
            Daemons.nameIgnoredKeys(settings);
            daemon.awaitEnd();
        }
        return 0;
    }
}
