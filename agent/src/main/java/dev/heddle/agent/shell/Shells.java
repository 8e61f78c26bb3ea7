package dev.heddle.agent.shell;

import dev.heddle.agent.container.ContainerState;
import dev.heddle.agent.container.ContainerView;
import dev.heddle.agent.container.Grant;
import dev.heddle.agent.container.Supervisor;
import dev.heddle.agent.isolation.Isolation;
import dev.heddle.agent.launch.LaunchConfig;
import dev.heddle.agent.launch.Workspaces;
import dev.heddle.agent.process.ContainerProcess;
import dev.heddle.agent.process.Guest;
import dev.heddle.agent.process.Start;
import dev.heddle.agent.threads.Threads;
import dev.heddle.agent.users.Identity;
import dev.heddle.yarn.security.Audit;
import dev.heddle.yarn.security.Places;
import dev.heddle.yarn.shell.Farewell;
import dev.heddle.yarn.shell.Ticket;
import java.io.IOException;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.hadoop.security.token.SecretManager.InvalidToken;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Opens this node's shells, and logs each one's start, end or refusal. Any thread may call it. */
public final class Shells implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Shells.class);
    private static final int COLUMNS = 80;
    private static final int ROWS = 24;

    private final LaunchConfig.ShellLimits limits;
    private final Tickets tickets;
    private final Supervisor supervisor;
    private final Workspaces workspaces;
    private final Isolation isolation;
    private final Audit audit;
    private final Places places;
    private final Set<Shell> open = ConcurrentHashMap.newKeySet();
    private final Threads.Timer timer = new Threads.Timer("shells", 1);

    public Shells(
            LaunchConfig.ShellLimits limits,
            Tickets tickets,
            Supervisor supervisor,
            Workspaces workspaces,
            Isolation isolation,
            Audit audit) {
        this.limits = limits;
        this.tickets = tickets;
        this.supervisor = supervisor;
        this.workspaces = workspaces;
        this.isolation = isolation;
        this.audit = audit;
        places = new Places(limits.most(), limits.mostForUser());
    }

    public LaunchConfig.ShellLimits limits() {
        return limits;
    }

    public int count() {
        return open.size();
    }

    /**
     * Starts a shell, or else closes the client with the reason.
     *
     * @param peer the address that has connected, which for the console's users is the manager's
     */
    public Optional<Shell> open(String ticketText, boolean onTerminal, String peer, Client client) {
        String subject = "A shell for a caller at " + peer;
        Audit.Who who = new Audit.Who("", "none", null, peer);
        String container = "a container";
        try {
            Ticket ticket = tickets.read(ticketText);
            subject = "The shell of %s from %s, by way of %s, in %s"
                    .formatted(ticket.user(), ticket.from(), peer, ticket.container());
            who = new Audit.Who(ticket.user(), "ticket", null, ticket.from());
            container = ticket.container();
            tickets.redeem(ticket);
            Shell shell = open(ticket, onTerminal, subject, client);
            audit.allowed(who, "shell", container);
            return Optional.of(shell);
        } catch (IOException e) {
            LOG.warn("{} is refused: {}", subject, e.getMessage());
            if (e instanceof InvalidToken) {
                audit.refused(who, "shell", container, String.valueOf(e.getMessage()));
            } else {
                audit.failed(who, "shell", container, String.valueOf(e.getMessage()));
            }
            client.close(Farewell.refused(String.valueOf(e.getMessage())));
            return Optional.empty();
        }
    }

    private Shell open(Ticket ticket, boolean onTerminal, String subject, Client client) throws IOException {
        ContainerView container = supervisor
                .container(ContainerId.fromString(ticket.container()))
                .filter(view -> view.state() == ContainerState.RUNNING)
                .orElseThrow(
                        () -> new IOException("The container is not running: it has not started yet, or has ended."));
        Places.Place place = places.take(ticket.user(), full -> new IOException(explain(full)));
        Shell shell;
        try {
            shell = start(container, ticket, onTerminal, client);
        } catch (IOException | RuntimeException | LinkageError e) {
            place.close();
            throw new IOException("The shell cannot start: " + (e instanceof IOException ? e.getMessage() : e), e);
        }
        LOG.info("{} is open", subject);
        open.add(shell);
        shell.start(timer, limits.idle(), farewell -> {
            open.remove(shell);
            place.close();
            LOG.info("{} is closed: {}", subject, farewell.reason());
        });
        return shell;
    }

    private String explain(Places.Full full) {
        if (limits.most() == 0) {
            return "Shells are switched off on this node, by %s.".formatted(LaunchConfig.ShellLimits.MOST);
        }
        return full == Places.Full.FOR_ALL
                ? "This node has its limit of %d shells open. Close one, or raise %s."
                        .formatted(limits.most(), LaunchConfig.ShellLimits.MOST)
                : "You have your limit of %d shells open here. Close one, or raise %s."
                        .formatted(limits.mostForUser(), LaunchConfig.ShellLimits.MOST_FOR_USER);
    }

    private Shell start(ContainerView container, Ticket ticket, boolean onTerminal, Client client) throws IOException {
        Grant grant = container.grant();
        ContainerProcess process = container.process().orElseThrow();
        String mark = "HEDDLE_SHELL=" + ticket.id();
        Start start = isolation.enter(
                grant.id().toString(),
                grant.user(),
                workspaces.shell(grant.id(), grant.user(), mark, onTerminal),
                onTerminal);
        if (!onTerminal) {
            Guest guest = process.admit(start, Optional.empty(), mark);
            return new Shell(process, guest, new Pipes(guest.leader()), client);
        }
        Pty pty = new Pty();
        try {
            pty.resize(COLUMNS, ROWS);
            // In an image this terminal is the engine's, which makes another inside.
            Identity owner = start.inImage() ? Identity.ofAgent() : isolation.identityOf(grant.user());
            return new Shell(process, process.admit(start, Optional.of(pty.giveTo(owner.uid())), mark), pty, client);
        } catch (IOException | RuntimeException e) {
            pty.close();
            throw e;
        }
    }

    @Override
    public void close() {
        timer.close();
        open.forEach(shell -> shell.end("The agent is stopping."));
    }
}
