package dev.heddle.manager.nodes;

import dev.heddle.cluster.Command;
import dev.heddle.cluster.id.NodeKey;
import dev.heddle.manager.writer.Core;
import dev.heddle.manager.writer.Threads;
import dev.heddle.scheduler.reason.RefusedException;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** The nodes that are registered. Only the writer adds and removes them, so they are exactly the core's. */
public final class NodeSessions {
    private static final Duration SETTLING = Duration.ofSeconds(5);

    private final Map<NodeKey, NodeSession> sessions = new ConcurrentHashMap<>();

    public Optional<NodeSession> of(NodeKey node) {
        return Optional.ofNullable(sessions.get(node));
    }

    public int count() {
        return sessions.size();
    }

    /** Those that have had time for their first heartbeats. */
    public Stream<NodeKey> settled() {
        long limit = Threads.steadyMillis() - SETTLING.toMillis();
        return sessions.values().stream()
                .filter(session -> session.registeredMillis < limit)
                .map(NodeSession::id);
    }

    public void end(NodeKey node) {
        sessions.remove(node);
    }

    /** The session is in place first, to receive what the core has to say to the node. */
    NodeSession register(Core core, Command.RegisterNode registration) {
        NodeSession session = new NodeSession(registration);
        NodeSession earlier = sessions.put(session.id(), session);
        try {
            core.apply(registration);
        } catch (RefusedException e) {
            sessions.compute(session.id(), (id, refused) -> earlier);
            throw e;
        }
        return session;
    }

    /** How long each node has been silent, of those that have been for longer than the limit. */
    public Map<NodeKey, Long> silentFor(long limitMillis, long steadyMillis) {
        Map<NodeKey, Long> silent = new LinkedHashMap<>();
        sessions.forEach((id, session) -> {
            long silence = steadyMillis - session.contactMillis();
            if (silence > limitMillis) {
                silent.put(id, silence);
            }
        });
        return silent;
    }
}
