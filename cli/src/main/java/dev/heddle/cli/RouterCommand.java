package dev.heddle.cli;

import dev.heddle.cli.shell.Cleanup;
import dev.heddle.cli.shell.Logging;
import dev.heddle.router.Router;
import dev.heddle.yarn.config.Settings;
import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(name = "router", description = "Serve many clusters at one address, in the foreground.")
final class RouterCommand implements Callable<Integer> {
    @Mixin
    ConfOption conf = new ConfOption();

    @Override
    public Integer call() throws IOException, InterruptedException {
        Logging.forDaemon();
        Settings settings = conf.daemonSettings();
        try (Cleanup cleanup = new Cleanup()) {
            Router router = cleanup.open(() -> Router.start(settings));
            Daemons.nameIgnoredKeys(settings);
            router.awaitEnd();
        }
        return 0;
    }
}
