package dev.heddle.agent.protocol;

import dev.heddle.agent.threads.Threads;
import dev.heddle.yarn.config.ConfigException;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The thread that keeps up the {@link Conversation}. It waits for a manager for ever, while containers run on. */
public final class ManagerLink implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(ManagerLink.class);
    private static final long FIRST_RETRY_MILLIS = 50;
    private static final long SLOWEST_RETRY_MILLIS = 1000;
    private static final Duration REMINDER = Duration.ofMinutes(1);
    private static final Duration FAREWELL_LIMIT = Duration.ofSeconds(2);

    private final Conversation conversation;
    private final Tracker tracker;
    private final Semaphore news;
    private final Thread thread = Threads.named("link").newThread(this::run);
    private final CompletableFuture<Void> ended = new CompletableFuture<>();
    private volatile boolean leaving;
    private volatile boolean closed;

    private int failures;
    private long nextReminderNanos;

    /**
     * Prepares the link, which {@link #start} starts.
     *
     * @param news a permit means that there is something to say before the next heartbeat is due
     */
    public ManagerLink(Conversation conversation, Tracker tracker, Semaphore news) {
        this.conversation = conversation;
        this.tracker = tracker;
        this.news = news;
    }

    /** The result completes when the link ends, for whatever reason, and fails if that was a fault or a refusal. */
    public CompletableFuture<Void> start() {
        thread.start();
        return ended;
    }

    private void run() {
        try {
            converse();
            ended.complete(null);
        } catch (InterruptedException stopping) {
            ended.complete(null);
        } catch (RuntimeException | Error e) {
            ended.completeExceptionally(e);
        } finally {
            tracker.drop();
        }
    }

    private void converse() throws InterruptedException {
        while (!closed && !leaving) {
            Optional<Duration> pause = step();
            if (pause.isEmpty()) {
                return;
            }
            if (!leaving && news.tryAcquire(pause.get().toMillis(), TimeUnit.MILLISECONDS)) {
                news.drainPermits();
            }
        }
        try {
            if (!closed && conversation.isRegistered()) {
                conversation.leave(tracker.client());
            }
        } catch (IOException | YarnException e) {
            LOG.warn("Cannot tell the manager that this node is leaving: {}", ExceptionUtils.getRootCauseMessage(e));
        }
    }

    private Optional<Duration> step() {
        try {
            Optional<Duration> pause = conversation.step(tracker);
            if (failures > 0) {
                LOG.info("Reached the manager at {}", tracker.address());
            }
            failures = 0;
            return pause;
        } catch (ConfigException refusal) {
            throw refusal;
        } catch (IOException | YarnException | RuntimeException e) {
            // Hadoop rethrows here whatever unchecked exception the manager's handler threw.
            complain(e);
            tracker.drop();
            // The jitter keeps thousands of agents from arriving at a restarted manager together.
            long ceiling = Math.min(SLOWEST_RETRY_MILLIS, FIRST_RETRY_MILLIS << Math.min(failures++, 10));
            return Optional.of(Duration.ofMillis(ThreadLocalRandom.current().nextLong(ceiling / 2, ceiling)));
        }
    }

    /** Says nothing until every manager has been tried: a standby's refusal is no news. */
    private void complain(Exception failure) {
        int beyondFirstRound = failures + 1 - tracker.managerCount();
        boolean isDue = beyondFirstRound == 0 || (beyondFirstRound > 0 && System.nanoTime() - nextReminderNanos > 0);
        if (isDue && !closed) {
            LOG.warn(
                    "Waiting for the manager at {} ({}). {}",
                    tracker.address(),
                    StringUtils.stripEnd(ExceptionUtils.getRootCauseMessage(failure), ": "),
                    ExceptionUtils.getThrowableList(failure)
                                    .toString()
                                    .matches("(?s).*(Sasl|GSS|Kerberos|AccessControl|Authorization).*")
                            ? "Give both the same hadoop.security.authentication, hadoop.rpc.protection and principals, and check their clocks."
                            : "Start it, or correct yarn.resourcemanager.resource-tracker.address.");
            nextReminderNanos = System.nanoTime() + REMINDER.toNanos();
        }
    }

    /** Unregisters, if the manager answers in time. */
    public void leave() throws InterruptedException {
        leaving = true;
        news.release();
        thread.join(FAREWELL_LIMIT.toMillis());
    }

    @Override
    public void close() {
        closed = true;
        thread.interrupt();
        ended.complete(null);
    }
}
