package dev.heddle.cli.fleet;

import dev.heddle.cli.shell.Installation;
import dev.heddle.cli.shell.Logging;
import dev.heddle.fleet.Fleet;
import dev.heddle.fleet.host.HostConfig;
import dev.heddle.fleet.host.HostDaemon;
import dev.heddle.fleet.trust.Ticket;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "host",
        description =
                "Keep this machine at its target's version, in the foreground. SIGTERM drains and stops the service.")
final class FleetHostCommand implements Callable<Integer> {
    @Option(names = "--ticket", required = true, paramLabel = "FILE", description = "What heddle fleet ticket printed.")
    Path ticketFile = Path.of("");

    @Option(
            names = "--id",
            paramLabel = "ID",
            description = "This machine's id, as its provider lists it. Default: its host name.")
    @Nullable
    String id;

    @Option(
            names = "--address",
            paramLabel = "HOST",
            description = "Where others reach this machine. Default: its host name.")
    @Nullable
    String address;

    @Option(
            names = "--data",
            paramLabel = "DIR",
            description = "For packages, logs and state. Default: ${DEFAULT-VALUE}.")
    Path data = Path.of("/var/lib/heddle-fleet");

    @Option(
            names = "--root",
            paramLabel = "DIR",
            description = "What the destinations in appspec.yml are under. Default: ${DEFAULT-VALUE}.")
    Path root = Path.of("/");

    @Override
    public Integer call() throws IOException, InterruptedException {
        Logging.forDaemon();
        Ticket ticket = Ticket.read(ticketFile);
        HostConfig config = new HostConfig(
                ticket,
                id == null ? hostName() : id,
                address == null ? hostName() : address,
                data,
                root,
                Installation.home());
        HostDaemon daemon = new HostDaemon(config, Fleet.repository(ticket.values()), Fleet.poll(ticket.values()));
        // Not a Cleanup, which gives up after a minute: a drain may take an hour.
        Runtime.getRuntime().addShutdownHook(new Thread(daemon::shutDown));
        daemon.run();
        return 0;
    }

    private static String hostName() throws IOException {
        return InetAddress.getLocalHost().getHostName();
    }
}
