package dev.heddle.cli;

import dev.heddle.cli.attach.RemoteShell;
import dev.heddle.cli.attach.TicketRequest;
import dev.heddle.cli.reach.ConfOption;
import dev.heddle.cli.shell.Failure;
import dev.heddle.cluster.id.ContainerKey;
import dev.heddle.yarn.config.Settings;
import dev.heddle.yarn.security.Tls;
import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
        name = "shell",
        description =
                "Open a shell in a running container, or run a script from standard input there, and exit with its status.")
final class ShellCommand implements Callable<Integer> {
    @Mixin
    ConfOption conf = new ConfOption();

    @Parameters(paramLabel = "CONTAINER", description = "The container. heddle app lists an application's.")
    String id = "";

    @Override
    public Integer call() throws IOException, InterruptedException {
        ContainerKey container = ContainerKey.parse(id)
                .orElseThrow(() ->
                        new Failure("'%s' is not a container's id. To list an application's containers: heddle app ID"
                                .formatted(id)));
        Settings site = conf.settingsOf(container.toString());
        return RemoteShell.attach(TicketRequest.send(site, container), Tls.client(site));
    }
}
