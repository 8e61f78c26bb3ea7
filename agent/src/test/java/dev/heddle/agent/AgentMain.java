package dev.heddle.agent;

import dev.heddle.yarn.config.Settings;
import java.nio.file.Path;

/** An agent in a process of its own, for tests that signal it. */
public final class AgentMain {
    private AgentMain() {}

    public static void main(String[] arguments) throws InterruptedException {
        Agent agent = Agent.start(Settings.load(Path.of(arguments[0])));
        Runtime.getRuntime().addShutdownHook(new Thread(agent::close));
        agent.awaitEnd();
    }
}
