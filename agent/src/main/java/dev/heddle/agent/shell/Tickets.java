package dev.heddle.agent.shell;

import dev.heddle.yarn.shell.Ticket;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.IntFunction;
import org.apache.hadoop.security.token.SecretManager.InvalidToken;
import org.apache.hadoop.thirdparty.protobuf.ByteString;

/** Lets each of the manager's tickets be used once, on its own node, while it is fresh. Any thread may call it. */
public final class Tickets {
    private final IntFunction<Optional<ByteString>> keys;
    private final String node;

    /** Used tickets are not stored, so none is taken that an earlier agent could have taken. */
    private final Instant started = Instant.now().truncatedTo(ChronoUnit.MILLIS);

    /** Each is kept until it would be refused for its age. Only the manager's signature gets one in. */
    private final Map<UUID, Instant> used = new HashMap<>();

    public Tickets(IntFunction<Optional<ByteString>> keys, String node) {
        this.keys = keys;
        this.node = node;
    }

    Ticket read(String text) throws InvalidToken {
        return Ticket.verified(text, keys);
    }

    synchronized void redeem(Ticket ticket) throws InvalidToken {
        Instant now = Instant.now();
        if (!ticket.node().equals(node)) {
            throw new InvalidToken("The ticket is for another node.");
        }
        if (Duration.between(ticket.issued(), now).abs().compareTo(Ticket.LIFETIME) > 0) {
            throw new InvalidToken("The ticket has expired. If it was new, the clocks of manager and agent differ.");
        }
        if (ticket.issued().isBefore(started)) {
            throw new InvalidToken("The ticket is from before the agent started. Ask for another.");
        }
        used.values().removeIf(issued -> issued.plus(Ticket.LIFETIME).isBefore(now));
        if (used.putIfAbsent(ticket.id(), ticket.issued()) != null) {
            throw new InvalidToken("The ticket has been used. Ask for another.");
        }
    }
}
