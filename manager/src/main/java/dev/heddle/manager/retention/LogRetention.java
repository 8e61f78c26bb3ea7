package dev.heddle.manager.retention;

import dev.heddle.cluster.id.ApplicationKey;
import dev.heddle.cluster.view.ApplicationStatus;
import dev.heddle.manager.writer.Threads;
import dev.heddle.yarn.config.Settings;
import java.io.IOException;
import java.security.PrivilegedExceptionAction;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.apache.commons.lang3.ObjectUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.security.UserGroupInformation;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Sweeps the log store now and then, on a thread for which nothing waits. In stock Hadoop, MapReduce's history server does this. */
public final class LogRetention implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(LogRetention.class);

    /** How long uploaded logs are kept, and the pause between sweeps. */
    public record Config(Duration retention, Duration interval) {
        /** Nothing, if logs are kept for ever or are not uploaded. */
        public static Optional<Config> read(Settings site) {
            boolean uploads = site.flag("yarn.log-aggregation-enable", false).value();
            Duration retention =
                    site.seconds("yarn.log-aggregation.retain-seconds", -1).value();
            Duration interval = site.seconds("yarn.log-aggregation.retain-check-interval-seconds", -1)
                    .value();
            if (!uploads || retention.isNegative()) {
                return Optional.empty();
            }
            Duration wanted = interval.toSeconds() > 0 ? interval : retention.dividedBy(10);
            return Optional.of(new Config(retention, ObjectUtils.max(wanted, Duration.ofSeconds(1))));
        }
    }

    /** It has no thread until it has work. */
    private final ScheduledExecutorService thread =
            Executors.newSingleThreadScheduledExecutor(Threads.named("log-retention"));

    private LogRetention() {}

    /**
     * Returns at once.
     *
     * @param applications must already know every application that has not ended
     */
    public static LogRetention start(
            Optional<Config> wanted,
            Settings site,
            Function<ApplicationKey, Optional<ApplicationStatus>> applications) {
        LogRetention retention = new LogRetention();
        wanted.ifPresent(config -> {
            var unused = retention.thread.scheduleWithFixedDelay(
                    () -> retention.sweep(config, site.hadoop(), applications),
                    0,
                    config.interval().toMillis(),
                    TimeUnit.MILLISECONDS);
        });
        return retention;
    }

    private void sweep(
            Config config, Configuration hadoop, Function<ApplicationKey, Optional<ApplicationStatus>> applications) {
        long cutoffMillis = System.currentTimeMillis() - config.retention().toMillis();
        Sweep sweep = new Sweep(
                cutoffMillis,
                id -> applications
                        .apply(id)
                        .filter(known ->
                                !known.state().ended() || known.stored().endedMillis() >= cutoffMillis)
                        .isPresent(),
                thread::isShutdown);
        try {
            // A thread acts as whoever made it, which may be the operator who made this manager active.
            UserGroupInformation.getLoginUser().doAs((PrivilegedExceptionAction<Sweep>) () -> {
                sweep.run(hadoop);
                return sweep;
            });
        } catch (IOException | InterruptedException | RuntimeException | LinkageError e) {
            LOG.warn("Cannot look for old uploaded logs, and will try again: {}", e.toString());
        }
    }

    @Override
    public void close() {
        thread.shutdownNow();
    }
}
