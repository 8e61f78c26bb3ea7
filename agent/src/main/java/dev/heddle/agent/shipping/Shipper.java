package dev.heddle.agent.shipping;

import dev.heddle.agent.files.Account;
import dev.heddle.agent.files.UserFiles;
import dev.heddle.agent.logs.LocalLogs;
import dev.heddle.agent.logs.Outlet;
import dev.heddle.agent.logs.Roster;
import dev.heddle.agent.logs.Throttle;
import dev.heddle.agent.state.Shelf;
import dev.heddle.agent.threads.Threads;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs the {@link Courier} on a thread of its own, with a connection to Kafka only while some container is followed. */
public final class Shipper implements Outlet {
    private static final Logger LOG = LoggerFactory.getLogger(Shipper.class);
    private static final Duration INTERVAL = Duration.ofSeconds(1);
    private static final Duration RETRY = Duration.ofSeconds(5);

    private final Topic topic;
    private final Courier courier;
    private final Threads.Timer timer = new Threads.Timer("shipper", 1);
    private final AtomicBoolean started = new AtomicBoolean();
    private volatile @Nullable KafkaSink kafka;
    private volatile @Nullable String trouble;
    private volatile boolean closed;

    private Shipper(Topic topic, Courier courier) {
        this.topic = topic;
        this.courier = courier;
    }

    public static Outlet of(
            Optional<ShippingConfig> config, LocalLogs local, Roster roster, Shelf shelf, Supplier<NodeId> node)
            throws IOException {
        if (config.isEmpty()) {
            return new NoBroker();
        }
        Throttle throttle = new Throttle(config.get().bytesPerSecond());
        return new Shipper(config.get().topic(), new Courier(local, roster::isLive, new Ledger(shelf), throttle, node));
    }

    @Override
    public void follow(Account owner, ContainerId container) {
        courier.follow(owner, container);
        if (!started.getAndSet(true)) {
            timer.after(INTERVAL, this::round);
        }
    }

    @Override
    public boolean hasTaken(Account owner, ContainerId container, List<UserFiles.Entry> logs) {
        boolean taken = courier.hasTaken(container, logs);
        if (!taken) {
            follow(owner, container);
        }
        return taken;
    }

    @Override
    public void forget(Predicate<ContainerId> gone) {
        courier.forget(gone);
    }

    @Override
    public Optional<String> trouble() {
        return Optional.ofNullable(trouble);
    }

    private void round() {
        Duration pause = INTERVAL;
        try {
            if (courier.isIdle()) {
                disconnect();
            } else if (courier.round(connection(), Instant.now())) {
                pause = Duration.ZERO;
            }
            if (trouble != null) {
                LOG.info("No log lines wait for Kafka any more");
                trouble = null;
            }
        } catch (IOException | RuntimeException | LinkageError e) {
            // Only the first, so that the health report does not change at every try.
            if (trouble == null && !closed) {
                trouble = "Log lines wait on this node, because Kafka's topic %s does not take them: %s"
                        .formatted(topic.name(), ExceptionUtils.getRootCauseMessage(e));
                LOG.warn(trouble);
            }
            pause = RETRY;
            disconnect();
        } finally {
            timer.after(pause, this::round);
        }
        if (closed) {
            disconnect();
        }
    }

    private KafkaSink connection() {
        KafkaSink open = kafka == null ? new KafkaSink(topic) : kafka;
        kafka = open;
        return open;
    }

    private void disconnect() {
        KafkaSink open = kafka;
        kafka = null;
        if (open != null) {
            open.close();
        }
    }

    @Override
    public void close() {
        closed = true;
        disconnect();
        timer.close();
    }
}
