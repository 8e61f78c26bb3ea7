package dev.heddle.cli;

import dev.heddle.cli.reach.ConfOption;
import dev.heddle.cli.reach.ManagerAddress;
import dev.heddle.cli.shell.Terminal;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
        name = "console",
        description =
                "Print a link that signs a browser in to the console. It takes HEDDLE_TOKEN, or else the operator's token.")
final class ConsoleCommand implements Runnable {
    @Mixin
    ConfOption conf = new ConfOption();

    @Override
    public void run() {
        Terminal.OUT.println(ManagerAddress.connect(conf.settings()).signInLink());
    }
}
