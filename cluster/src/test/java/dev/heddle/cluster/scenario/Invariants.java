package dev.heddle.cluster.scenario;

import dev.heddle.cluster.model.ContainerInfo;
import dev.heddle.cluster.model.Tags;
import dev.heddle.cluster.view.ApplicationStatus;
import dev.heddle.cluster.view.NodeStatus;
import dev.heddle.scheduler.resource.Resources;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** What must hold whatever has happened. They are worked out from the containers, apart from the core's own books. */
public final class Invariants {
    private Invariants() {}

    /** A new manager adopts whatever runs on a node, but adds nothing to one that is full. */
    public static void nodesWithinCapacity(Shell shell) {
        containers(shell).stream()
                .collect(Collectors.groupingBy(container -> container.node().id()))
                .forEach((node, there) -> {
                    if (there.stream().anyMatch(container -> container.id().epoch() == shell.config.epoch())) {
                        Resources capacity = shell.nodes.get(node).capacity();
                        require(
                                sum(there).fitsIn(capacity),
                                () -> "%s is over capacity: %s of %s".formatted(node, sum(there), capacity));
                    }
                });
    }

    /** Call it after a tick, which publishes everything. */
    public static void booksBalance(Shell shell) {
        List<ContainerInfo> all = containers(shell);
        for (ApplicationStatus application : shell.applications.values()) {
            Resources held = sum(shell.containersOf(application.id()));
            require(
                    mayHoard(application) ? held.fitsIn(application.granted()) : held.equals(application.granted()),
                    () -> "%s holds %s, but its books say %s".formatted(application.id(), held, application.granted()));
        }
        for (NodeStatus node : shell.nodes.values()) {
            Resources held = sum(all.stream()
                    .filter(container ->
                            container.node().id().equals(node.address().id()))
                    .toList());
            require(
                    held.equals(node.granted()),
                    () -> "%s holds %s, but its books say %s".formatted(node.address(), held, node.granted()));
        }
        shell.queues.flattened().forEach(queue -> {
            Resources held = sum(all.stream()
                    .filter(container -> (shell.applications
                                            .get(container.id().application())
                                            .stored()
                                            .queue() + ".")
                            .startsWith(queue.path() + "."))
                    .toList());
            require(
                    held.fitsIn(queue.granted()),
                    () -> "%s holds %s, but its books say %s".formatted(queue.path(), held, queue.granted()));
            boolean hoarding = shell.applications.values().stream().anyMatch(Invariants::mayHoard);
            require(
                    hoarding || held.equals(queue.granted()),
                    () -> "%s is charged %s for %s".formatted(queue.path(), queue.granted(), held));
        });
    }

    /** A gang that hoards is charged for room that is no container yet. */
    private static boolean mayHoard(ApplicationStatus application) {
        return !application.state().ended()
                && Tags.read(application.stored().submission().tags()).gang() != null;
    }

    public static void require(boolean condition, Supplier<String> violation) {
        if (!condition) {
            throw new AssertionError(violation.get());
        }
    }

    private static List<ContainerInfo> containers(Shell shell) {
        return shell.applications.keySet().stream()
                .flatMap(id -> shell.containersOf(id).stream())
                .toList();
    }

    public static Resources sum(List<ContainerInfo> containers) {
        return containers.stream().map(ContainerInfo::size).reduce(Resources.NONE, Resources::plus);
    }
}
