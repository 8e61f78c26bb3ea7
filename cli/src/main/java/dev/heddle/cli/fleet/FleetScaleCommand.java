package dev.heddle.cli.fleet;

import static dev.heddle.cli.shell.Words.counted;

import dev.heddle.api.ApiException;
import dev.heddle.cli.shell.Failure;
import dev.heddle.cli.shell.Terminal;
import dev.heddle.fleet.Fleet;
import dev.heddle.fleet.group.Group;
import dev.heddle.fleet.group.Host;
import dev.heddle.fleet.group.Resizing;
import dev.heddle.fleet.provider.Provider;
import java.time.Instant;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Option;
import picocli.CommandLine.TypeConversionException;

@Command(name = "scale", description = "Add machines, or drain and remove them, until a target has a size.")
final class FleetScaleCommand extends FleetChange {
    static final class Machines implements ITypeConverter<Integer> {
        @Override
        public Integer convert(String text) {
            if (!text.matches("\\d{1,5}") || Integer.parseInt(text) > Provider.MAX_MACHINES) {
                throw new TypeConversionException(
                        "'%s' is not a whole number from 0 to %d".formatted(text, Provider.MAX_MACHINES));
            }
            return Integer.valueOf(text);
        }
    }

    @Option(
            names = "--size",
            required = true,
            paramLabel = "N",
            converter = Machines.class,
            description = "The number of machines.")
    int size;

    @Override
    void change(Fleet fleet, Group group) throws InterruptedException {
        if (group.hosts().size() > size && group.orders().isDrainedByManager()) {
            conf.operations().cluster();
        }
        group.note("Scaling to " + size);
        Resizing resizing = new Resizing(group, size);
        Instant deadline = Instant.now().plus(group.patience());
        follow(fleet, group, () -> {
            List<Host> hosts = step(resizing);
            if (resizing.isDone(hosts)) {
                return true;
            }
            resizing.obstacle(hosts).ifPresent(cause -> {
                throw new Failure(cause);
            });
            if (Instant.now().isAfter(deadline)) {
                throw new Failure(
                        "The target did not reach its size within %d s (fleet.rollout.timeout). See heddle fleet status."
                                .formatted(group.patience().toSeconds()));
            }
            return false;
        });
        Terminal.OUT.println("%s has %s.".formatted(group.target(), counted(size, "host")));
    }

    /** A manager that refuses this user will go on refusing, so that is not waited out. */
    private static List<Host> step(Resizing resizing) {
        try {
            return resizing.step();
        } catch (ApiException e) {
            if (e.code() == ApiException.Code.UNAUTHORIZED || e.code() == ApiException.Code.FORBIDDEN) {
                throw new Failure(
                        e.getMessage() + " The drain stays ordered. Run this command again, with the right to drain.");
            }
            throw e;
        }
    }
}
