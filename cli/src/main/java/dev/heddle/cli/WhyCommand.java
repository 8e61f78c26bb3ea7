package dev.heddle.cli;

import dev.heddle.api.Operations;
import dev.heddle.api.Why;
import dev.heddle.cli.shell.Terminal;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(name = "why", description = "Say what an application waits for, and which setting governs it.")
final class WhyCommand extends Report<Why> {
    @Parameters(paramLabel = "ID", description = "The application.")
    String id = "";

    @Override
    String subject() {
        return id;
    }

    @Override
    Why fetch(Operations cluster) {
        return cluster.why(id);
    }

    @Override
    void print(Why why, Terminal out) {
        if (why.reasons().isEmpty()) {
            out.println(id + " is not waiting for anything.");
        }
        for (Why.Reason reason : why.reasons()) {
            out.println(reason.message() + (reason.setting() == null ? "" : "\n  Setting: " + reason.setting()));
        }
    }
}
