package dev.heddle.manager.writer;

import dev.heddle.cluster.Cluster;
import dev.heddle.cluster.Command;
import dev.heddle.cluster.Effect;
import dev.heddle.cluster.Time;
import dev.heddle.cluster.model.Durable.ApplicationRecord;
import dev.heddle.store.Change;
import dev.heddle.store.Snapshot;
import java.util.List;
import java.util.function.Consumer;

/** The cluster, as work on the writer's thread sees it. No other thread may keep or call it. */
public final class Core {
    private final Cluster cluster;
    private final Journal journal;
    private final Consumer<Effect> effects;
    private Time time = Threads.now();

    Core(Cluster cluster, Journal journal, Consumer<Effect> effects) {
        this.cluster = cluster;
        this.journal = journal;
        this.effects = effects;
    }

    /** Applies a command and carries out its effects. They are returned for the sake of those that are replies. */
    public List<Effect> apply(Command command) {
        List<Effect> caused = cluster.apply(command, time);
        caused.forEach(effects);
        return caused;
    }

    /** Takes up what is stored, before any command. Returns how many applications that was. */
    public int recover(Snapshot stored) {
        List<ApplicationRecord> applications = stored.applications();
        cluster.recover(applications, stored.attempts(), stored.census(), time).forEach(effects);
        return applications.size();
    }

    /** Applies a command that has a reply. */
    public <T extends Effect> T ask(Command command, Class<T> reply) {
        for (Effect effect : apply(command)) {
            if (reply.isInstance(effect)) {
                return reply.cast(effect);
            }
        }
        throw new IllegalStateException(command + " brought no " + reply.getSimpleName());
    }

    /** Stores one of the manager's own records, in the same commit as the rest of this batch. */
    public void store(Change change) {
        journal.add(change);
    }

    /** For queries. */
    public Cluster cluster() {
        return cluster;
    }

    public Time time() {
        return time;
    }

    void advance() {
        time = Threads.now();
    }
}
