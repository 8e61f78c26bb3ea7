package dev.heddle.cli.fleet;

import dev.heddle.cli.shell.Failure;
import dev.heddle.fleet.Fleet;
import dev.heddle.fleet.bundle.Release;
import dev.heddle.fleet.group.Group;
import dev.heddle.fleet.orders.Orders;
import java.util.Objects;
import picocli.CommandLine.Command;

@Command(
        name = "rollback",
        description = "Undo the rollout that is under way, or else go back to the previous version.")
final class FleetRollbackCommand extends FleetChange {
    @Override
    void change(Fleet fleet, Group group) throws InterruptedException {
        Release goal = group.rollBack().wanted();
        Orders ended = followRollout(fleet, group);
        if (!Objects.equals(goal, ended.settled())) {
            throw new Failure("The rollback failed. "
                    + Objects.requireNonNullElse(ended.failure(), "Another version took its place."));
        }
    }
}
