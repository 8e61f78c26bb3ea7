package dev.heddle.cli.fleet;

import static dev.heddle.cli.shell.Words.time;

import dev.heddle.api.ApiException;
import dev.heddle.api.Operations;
import dev.heddle.cli.reach.ConfOption;
import dev.heddle.cli.shell.Escapes;
import dev.heddle.cli.shell.Failure;
import dev.heddle.cli.shell.Terminal;
import dev.heddle.fleet.Fleet;
import dev.heddle.fleet.FleetException;
import dev.heddle.fleet.group.Group;
import dev.heddle.fleet.orders.Orders;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.Callable;
import java.util.function.BooleanSupplier;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** A command that changes one target and sees the change through. If it is stopped, running it again carries on. */
abstract class FleetChange implements Callable<Integer> {
    /** How long a repository, a provider or a manager may keep failing. */
    private static final Duration LONGEST_TROUBLE = Duration.ofMinutes(5);

    @Mixin
    FleetOption config = new FleetOption();

    @Option(names = "--target", required = true, paramLabel = "TARGET", description = FleetOption.TARGET)
    String target = "";

    @Mixin
    ConfOption conf = new ConfOption();

    private long shownEvents;

    abstract void change(Fleet fleet, Group group) throws InterruptedException;

    @Override
    public final Integer call() throws InterruptedException {
        Fleet fleet = config.open();
        Group group = fleet.group(fleet.layers().find(target), this::manager);
        shownEvents = group.orders().lastEventNumber();
        change(fleet, group);
        return 0;
    }

    /** Repeats a step until it says that it is done, and prints the target's history as it grows. */
    final void follow(Fleet fleet, Group group, BooleanSupplier step) throws InterruptedException {
        Instant workedAt = Instant.now();
        String trouble = "";
        boolean isDone = false;
        while (!isDone) {
            try {
                isDone = step.getAsBoolean();
                showNews(group);
                workedAt = Instant.now();
            } catch (FleetException | ApiException e) {
                if (e instanceof FleetException refusal && refusal.isLasting()) {
                    throw refusal;
                }
                if (Instant.now().isAfter(workedAt.plus(LONGEST_TROUBLE))) {
                    throw new Failure(e.getMessage() + " Run this command again to carry on.");
                }
                if (!trouble.equals(e.getMessage())) {
                    trouble = String.valueOf(e.getMessage());
                    Terminal.ERR.println(trouble + " Trying again.");
                }
            }
            Thread.sleep(isDone ? 0 : fleet.poll().toMillis());
        }
    }

    /** Returns the orders that the rollout ended in. */
    final Orders followRollout(Fleet fleet, Group group) throws InterruptedException {
        follow(fleet, group, () -> {
            if (group.orders().rollout() != null) {
                group.step();
            }
            return group.orders().rollout() == null;
        });
        return group.orders();
    }

    private void showNews(Group group) {
        for (Orders.Event event : group.orders().history()) {
            if (event.number() > shownEvents) {
                shownEvents = event.number();
                Terminal.OUT.println(time(event.atMillis()) + "  " + Escapes.oneLine(event.text()));
            }
        }
    }

    /** A host that the cloud takes meanwhile must not end a rollout that needs no manager itself. */
    private Operations manager() {
        try {
            return conf.operations();
        } catch (Failure e) {
            throw new FleetException("Agents are drained by their manager. " + e.getMessage(), e);
        }
    }
}
