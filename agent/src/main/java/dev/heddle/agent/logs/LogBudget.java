package dev.heddle.agent.logs;

import dev.heddle.agent.disk.Disks;
import dev.heddle.agent.files.UserFiles;
import dev.heddle.agent.threads.Threads;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps the logs on this node within a size, on a thread of its own. It never stops a container: a job that runs for months loses
 * the start of its logs instead.
 */
public final class LogBudget implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(LogBudget.class);

    /** Once over, it goes down to this share, so that it need not act again at once. */
    private static final double RELIEF = 0.9;

    /** A log may keep this share of the budget for as long as ended applications' logs can go instead. */
    private static final int SHARES = 20;

    private static final long LEAST_KEPT_BYTES = 64 << 10;

    private final long budgetBytes;
    private final LocalLogs local;
    private final LogKeeper keeper;
    private final Threads.Timer timer = new Threads.Timer("log-budget", 1);

    private static final class Log {
        final Custody.Held of;
        final UserFiles.Entry file;
        long keptBytes;

        Log(Custody.Held of, UserFiles.Entry file, long keptBytes) {
            this.of = of;
            this.file = file;
            this.keptBytes = keptBytes;
        }
    }

    public LogBudget(LogConfig config, List<Path> roots, LocalLogs local, LogKeeper keeper) {
        this.local = local;
        this.keeper = keeper;
        budgetBytes = config.budgetBytes()
                .orElseGet(() -> roots.stream()
                                .mapToLong(root -> Disks.Space.of(root).totalBytes())
                                .sum()
                        / 5);
        timer.every(config.budgetInterval(), this::enforce);
    }

    private void enforce() {
        List<Custody.Held> applications = keeper.held();
        List<Log> logs = applications.stream().flatMap(this::logsOf).collect(Collectors.toCollection(ArrayList::new));
        long used = logs.stream().mapToLong(log -> log.keptBytes).sum();
        if (used <= budgetBytes) {
            return;
        }
        logs.sort(Comparator.comparingLong(log -> -log.keptBytes));
        long excess = used - Math.round(budgetBytes * RELIEF);
        excess -= trim(logs, budgetBytes / SHARES, excess);
        for (Custody.Held application : applications) {
            if (excess > 0 && application.hasEnded() && keeper.drop(application.application())) {
                excess -= logs.stream()
                        .filter(log -> log.of.equals(application))
                        .mapToLong(log -> log.keptBytes)
                        .sum();
                logs.removeIf(log -> log.of.equals(application));
            }
        }
        trim(logs, LEAST_KEPT_BYTES, excess);
    }

    /** Cuts the starts off the largest logs. Returns the bytes freed. */
    private long trim(List<Log> largestFirst, long leastKept, long wanted) {
        long freed = 0;
        for (Log log : largestFirst) {
            long cut = Math.min(wanted - freed, log.keptBytes - Math.max(leastKept, LEAST_KEPT_BYTES));
            if (cut > 0) {
                try {
                    local.dropStart(log.file, log.file.bytes() - log.keptBytes + cut);
                    LOG.warn(
                            "Dropped the first {} KB of {}, to keep within {}",
                            cut >> 10,
                            log.file.path(),
                            LogConfig.BUDGET);
                    log.keptBytes -= cut;
                    freed += cut;
                } catch (IOException e) {
                    LOG.warn("Cannot shorten {}: {}", log.file.path(), e.getMessage());
                }
            }
        }
        return freed;
    }

    private Stream<Log> logsOf(Custody.Held application) {
        List<Log> logs = new ArrayList<>();
        try {
            for (ContainerId container : local.containersOf(application.owner(), application.application())) {
                for (UserFiles.Entry file : local.of(application.owner(), container)) {
                    logs.add(new Log(application, file, file.bytes() - local.dropped(application.owner(), file)));
                }
            }
        } catch (IOException e) {
            LOG.warn("Cannot measure all the logs of {}: {}", application.application(), e.toString());
        }
        return logs.stream();
    }

    @Override
    public void close() {
        timer.close();
    }
}
