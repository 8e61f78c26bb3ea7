package dev.heddle.cli.fleet;

import dev.heddle.cli.shell.Terminal;
import dev.heddle.fleet.Fleet;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "ticket", description = "Print the secret file that a target's machines give to heddle fleet host.")
final class FleetTicketCommand implements Runnable {
    @Mixin
    FleetOption config = new FleetOption();

    @Option(names = "--target", required = true, paramLabel = "TARGET", description = FleetOption.TARGET)
    String target = "";

    @Override
    public void run() {
        Fleet fleet = config.open();
        Terminal.OUT.print(fleet.ticket(fleet.layers().find(target)));
    }
}
