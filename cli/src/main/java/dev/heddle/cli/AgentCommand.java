package dev.heddle.cli;

import dev.heddle.agent.Agent;
import dev.heddle.yarn.config.Settings;
import dev.heddle.yarn.daemon.Daemon;
import java.io.IOException;
import picocli.CommandLine.Command;

@Command(name = "agent", description = "Run this machine's agent in the foreground.")
final class AgentCommand extends DaemonCommand {
    @Override
    Daemon start(Settings settings) throws IOException {
        return Agent.start(settings);
    }
}
