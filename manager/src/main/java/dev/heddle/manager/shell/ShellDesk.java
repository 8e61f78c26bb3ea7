package dev.heddle.manager.shell;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.heddle.api.ShellTicket;
import dev.heddle.cluster.id.ContainerKey;
import dev.heddle.cluster.id.NodeKey;
import dev.heddle.cluster.model.NodeAddress;
import dev.heddle.cluster.view.ContainerStatus;
import dev.heddle.manager.access.Gatekeeper;
import dev.heddle.manager.published.Published;
import dev.heddle.manager.writer.Lane;
import dev.heddle.manager.writer.Writer;
import dev.heddle.scheduler.reason.RefusedException;
import dev.heddle.yarn.rpc.Refusals;
import dev.heddle.yarn.shell.Ticket;
import dev.heddle.yarn.token.RollingKey;
import dev.heddle.yarn.wire.Limits;
import java.time.Instant;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Decides each request for a shell, and signs its ticket. Any thread may call it. Only the look-up of the container reaches the writer. */
public final class ShellDesk {
    private static final Logger LOG = LoggerFactory.getLogger(ShellDesk.class);

    /** A ticket travels in a header, and a client chooses its own name. */
    private static final int MAX_NAME_CHARS = 256;

    /**
     * One request for a shell.
     *
     * @param from the caller's address
     * @param refusal null if a ticket was issued
     */
    public record Visit(
            ContainerKey container,
            String user,
            String from,
            long timeMillis,
            @Nullable String refusal) {}

    private final Writer writer;
    private final Published published;
    private final RollingKey containerKey;
    private final Gatekeeper gatekeeper;
    private final Predicate<NodeKey> hasHeddleAgent;
    private final Consumer<Visit> record;

    /** {@code record} gets every visit before its caller has an answer, and must not block. */
    public ShellDesk(
            Writer writer,
            Published published,
            RollingKey containerKey,
            Gatekeeper gatekeeper,
            Predicate<NodeKey> hasHeddleAgent,
            Consumer<Visit> record) {
        this.writer = writer;
        this.published = published;
        this.containerKey = containerKey;
        this.gatekeeper = gatekeeper;
        this.hasHeddleAgent = hasHeddleAgent;
        this.record = record;
    }

    /** Throws nothing: a {@link RefusedException}, or the writer's overload, fails the future. */
    public CompletableFuture<ShellTicket> open(String caller, String from, ContainerKey id) {
        String user = Limits.abridged(caller, MAX_NAME_CHARS);
        String address = Limits.abridged(from, MAX_NAME_CHARS);
        return completedFuture(id)
                .thenCompose(unused -> {
                    requireRight(caller, id);
                    return writer.submit(Lane.USERS, core -> core.cluster().ownContainer(id));
                })
                .thenApply(container -> issue(nodeOf(id, container), id, user, address))
                .whenComplete((ticket, failure) -> note(new Visit(
                        id,
                        user,
                        address,
                        System.currentTimeMillis(),
                        failure == null
                                ? null
                                : String.valueOf(Refusals.unwrap(failure).getMessage()))));
    }

    private void requireRight(String user, ContainerKey id) {
        String owner = published
                .application(id.application())
                .orElseThrow(() -> notRunning(id))
                .user();
        gatekeeper.requireSelfOrNamedAdministrator(user, owner, "open a shell in " + id);
    }

    /** Whether it has started is left to its agent, which knows a heartbeat sooner. */
    private NodeAddress nodeOf(ContainerKey id, Optional<ContainerStatus> container) {
        NodeAddress node = container.orElseThrow(() -> notRunning(id)).info().node();
        if (!hasHeddleAgent.test(node.id())) {
            throw new RefusedException(
                    RefusedException.Code.CONFLICT,
                    "%s runs on %s, a stock NodeManager. A shell needs Heddle's agent on the node."
                            .formatted(id, node.id()));
        }
        return node;
    }

    private static RefusedException notRunning(ContainerKey id) {
        return new RefusedException(
                RefusedException.Code.UNKNOWN_CONTAINER,
                "%s is not running. To see those that are: heddle app %s".formatted(id, id.application()));
    }

    private ShellTicket issue(NodeAddress node, ContainerKey id, String user, String from) {
        Ticket ticket = new Ticket(UUID.randomUUID(), id.toString(), node.id().toString(), user, from, Instant.now());
        return new ShellTicket(node.httpAddress(), ticket.signed(containerKey.current()));
    }

    private void note(Visit visit) {
        if (visit.refusal() == null) {
            LOG.info("Allowed {} from {} a shell in {}", visit.user(), visit.from(), visit.container());
        } else {
            LOG.warn(
                    "Refused {} from {} a shell in {}: {}",
                    visit.user(),
                    visit.from(),
                    visit.container(),
                    visit.refusal());
        }
        record.accept(visit);
    }
}
