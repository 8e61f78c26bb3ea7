package dev.heddle.fleet.host;

import dev.heddle.fleet.FleetException;
import dev.heddle.fleet.repository.Repository;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Timer;
import java.util.TimerTask;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs a {@link Keeper} in real time, until the machine shuts down. */
public final class HostDaemon {
    private static final Logger LOG = LoggerFactory.getLogger(HostDaemon.class);

    private final HostConfig config;
    private final Repository repository;
    private final Duration poll;
    private final CountDownLatch stopping = new CountDownLatch(1);
    private final CompletableFuture<Boolean> ended = new CompletableFuture<>();

    public HostDaemon(HostConfig config, Repository repository, Duration poll) {
        this.config = config;
        this.repository = repository;
        this.poll = poll;
    }

    /** Returns after {@link #shutDown}. */
    public void run() throws IOException, InterruptedException {
        Timer heartbeat = new Timer("heartbeat", true);
        try (FileChannel lock = FileChannel.open(
                Files.createDirectories(config.data()).resolve("lock"),
                StandardOpenOption.CREATE,
                StandardOpenOption.WRITE)) {
            if (lock.tryLock() == null) {
                throw new FleetException(
                        "Another heddle fleet host uses %s. Stop it, or give another --data.".formatted(config.data()));
            }
            Keeper keeper = new Keeper(config, repository, InstantSource.system());
            heartbeat.schedule(
                    new TimerTask() {
                        @Override
                        public void run() {
                            keeper.showLife();
                        }
                    },
                    1000,
                    1000);
            LOG.info("Host {} of {} started", config.id(), config.ticket().target());
            do {
                keeper.step();
            } while (!stopping.await(poll.toMillis(), TimeUnit.MILLISECONDS));
            LOG.info("Draining and stopping the service");
            while (!keeper.shutDown()) {
                Thread.sleep(poll.toMillis());
            }
        } finally {
            heartbeat.cancel();
            ended.complete(true);
        }
    }

    /** Drains and stops the service, and waits for that. */
    public void shutDown() {
        stopping.countDown();
        ended.join();
    }
}
