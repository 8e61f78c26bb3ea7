package dev.heddle.cluster.scenario;

import dev.heddle.cluster.Cluster;
import dev.heddle.cluster.ClusterConfig;
import dev.heddle.cluster.Command;
import dev.heddle.cluster.Effect;
import dev.heddle.cluster.Time;
import dev.heddle.cluster.id.ApplicationKey;
import dev.heddle.cluster.id.NodeKey;
import dev.heddle.cluster.model.ContainerInfo;
import dev.heddle.cluster.view.ApplicationStatus;
import dev.heddle.cluster.view.ContainerStatus;
import dev.heddle.cluster.view.NodeStatus;
import dev.heddle.scheduler.Workers;
import dev.heddle.scheduler.queue.QueuePlan;
import dev.heddle.scheduler.view.QueueStatus;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** The least that the core needs around it: a store, and a place for what it publishes. Other effects go to a listener. */
public final class Shell {
    public final Map<ApplicationKey, ApplicationStatus> applications = new LinkedHashMap<>();
    public final Map<NodeKey, NodeStatus> nodes = new LinkedHashMap<>();
    public final ClusterConfig config;
    public final Cluster cluster;
    public QueueStatus queues;

    private final MemoryStore store;
    private final Consumer<Effect> listener;

    /** Starts as a manager does, from whatever the store has committed. */
    public Shell(ClusterConfig config, QueuePlan plan, MemoryStore store, Consumer<Effect> listener) {
        this.config = config;
        this.store = store;
        this.listener = listener;
        cluster = new Cluster(config, plan, store.nodeSettings, Workers.NONE);
    }

    public void recover(Time now) {
        cluster.recover(
                        List.copyOf(store.applications.values()),
                        List.copyOf(store.attempts.values()),
                        store.census,
                        now)
                .forEach(this::carryOut);
    }

    public List<Effect> apply(Command command, Time now) {
        List<Effect> effects = cluster.apply(command, now);
        effects.forEach(this::carryOut);
        return effects;
    }

    public <T extends Effect> T ask(Command command, Time now, Class<T> reply) {
        return apply(command, now).stream()
                .filter(reply::isInstance)
                .map(reply::cast)
                .findAny()
                .orElseThrow();
    }

    /** Those on its own nodes. */
    public List<ContainerInfo> containersOf(ApplicationKey application) {
        return cluster.containers(application, null, Integer.MAX_VALUE).stream()
                .map(ContainerStatus::info)
                .filter(container -> nodes.containsKey(container.node().id()))
                .toList();
    }

    private void carryOut(Effect effect) {
        if (effect instanceof Effect.PublishApplication publish) {
            applications.put(publish.status().id(), publish.status());
        } else if (effect instanceof Effect.PublishNode publish) {
            nodes.put(publish.status().address().id(), publish.status());
        } else if (effect instanceof Effect.ForgetNode forget) {
            nodes.remove(forget.node());
        } else if (effect instanceof Effect.PublishQueues publish) {
            queues = publish.root();
        } else if (effect instanceof Effect.Store) {
            store.add(effect);
        } else if (effect instanceof Effect.Forget forget) {
            applications.remove(forget.application());
            store.add(effect);
        }
        listener.accept(effect);
    }
}
