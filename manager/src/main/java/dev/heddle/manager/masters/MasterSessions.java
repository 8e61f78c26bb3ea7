package dev.heddle.manager.masters;

import dev.heddle.cluster.id.AttemptKey;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/** The attempts that are live, and whose tokens are therefore valid. The writer changes it; any thread reads it. */
public final class MasterSessions {
    private final Map<AttemptKey, MasterSession> sessions = new ConcurrentHashMap<>();

    public void begin(AttemptKey attempt) {
        sessions.put(attempt, new MasterSession(attempt));
    }

    public void end(AttemptKey attempt) {
        sessions.remove(attempt);
    }

    public boolean isLive(AttemptKey attempt) {
        return sessions.containsKey(attempt);
    }

    Optional<MasterSession> of(AttemptKey attempt) {
        return Optional.ofNullable(sessions.get(attempt));
    }
}
