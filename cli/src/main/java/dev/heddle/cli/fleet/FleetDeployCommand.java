package dev.heddle.cli.fleet;

import dev.heddle.cli.shell.Failure;
import dev.heddle.cli.shell.Terminal;
import dev.heddle.fleet.Fleet;
import dev.heddle.fleet.bundle.Release;
import dev.heddle.fleet.group.Group;
import dev.heddle.fleet.orders.Orders;
import java.util.Objects;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "deploy", description = "Move a target's hosts to a version in batches, and back if one fails.")
final class FleetDeployCommand extends FleetChange {
    @Option(
            names = "--version",
            required = true,
            paramLabel = "VERSION",
            description = "One that heddle fleet package made.")
    String version = "";

    @Override
    void change(Fleet fleet, Group group) throws InterruptedException {
        Release release = fleet.catalog().release(group.target(), version);
        if (fleet.catalog().isOutdated(group.target(), version, fleet.layers())) {
            Terminal.ERR.println(
                    "Values have been edited since version %s was made. Hosts get those that it was made with."
                            .formatted(version));
        }
        // A group that cannot be listed is refused before a rollout is stored that could not move.
        group.hosts();
        group.deploy(release);
        Orders ended = followRollout(fleet, group);
        if (ended.failure() != null || !release.equals(ended.settled())) {
            throw new Failure("Version %s was not deployed. %s"
                    .formatted(version, Objects.requireNonNullElse(ended.failure(), "Another took its place.")));
        }
    }
}
