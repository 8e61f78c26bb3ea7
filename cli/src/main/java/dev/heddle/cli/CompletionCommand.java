package dev.heddle.cli;

import dev.heddle.cli.shell.Terminal;
import picocli.AutoComplete;
import picocli.CommandLine.Command;

@Command(
        name = "completion",
        description = "Print the completion script for bash or zsh. Use it as: source <(heddle completion)")
final class CompletionCommand implements Runnable {
    @Override
    public void run() {
        Terminal.OUT.print(AutoComplete.bash("heddle", Heddle.commandLine()));
    }
}
