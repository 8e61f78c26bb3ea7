package dev.heddle.cli;

import dev.heddle.agent.Agent;
import dev.heddle.cli.shell.Cleanup;
import dev.heddle.cli.shell.Logging;
import dev.heddle.yarn.config.Settings;
import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(name = "agent", description = "Run this machine's agent in the foreground.")
final class AgentCommand implements Callable<Integer> {
    @Mixin
    ConfOption conf = new ConfOption();

    @Override
    public Integer call() throws IOException, InterruptedException {
        Logging.forDaemon();
        Settings settings = conf.daemonSettings();
        try (Cleanup cleanup = new Cleanup()) {
            Agent agent = cleanup.open(() -> Agent.start(settings));
            Daemons.nameIgnoredKeys(settings);
            agent.awaitEnd();
        }
        return 0;
    }
}
