package dev.heddle.cluster.scenario;

import dev.heddle.cluster.Effect;
import dev.heddle.cluster.id.ApplicationKey;
import dev.heddle.cluster.id.AttemptKey;
import dev.heddle.cluster.model.Durable;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.Map;

/** A store whose writes become durable only when they are committed, one at a time and in order. */
public final class MemoryStore {
    final Map<ApplicationKey, Durable.ApplicationRecord> applications = new LinkedHashMap<>();
    final Map<AttemptKey, Durable.AttemptRecord> attempts = new LinkedHashMap<>();
    Durable.NodeSettings nodeSettings = Durable.NodeSettings.NONE;
    Durable.Census census = Durable.Census.NONE;

    private final Deque<Effect> pending = new ArrayDeque<>();
    private long committed;

    void add(Effect write) {
        pending.add(write);
    }

    public int pending() {
        return pending.size();
    }

    public long committed() {
        return committed;
    }

    public void commit(int writes) {
        for (int i = 0; i < writes; i++) {
            Effect write = pending.remove();
            committed++;
            if (write instanceof Effect.Store store) {
                put(store.record());
            } else {
                ApplicationKey id = ((Effect.Forget) write).application();
                applications.remove(id);
                attempts.keySet().removeIf(attempt -> attempt.application().equals(id));
            }
        }
    }

    public void dropPending() {
        pending.clear();
    }

    private void put(Durable record) {
        if (record instanceof Durable.ApplicationRecord application) {
            applications.put(application.submission().id(), application);
        } else if (record instanceof Durable.AttemptRecord attempt) {
            attempts.put(attempt.id(), attempt);
        } else if (record instanceof Durable.NodeSettings settings) {
            nodeSettings = settings;
        } else {
            census = (Durable.Census) record;
        }
    }
}
