package dev.heddle.fleet.host;

import dev.heddle.fleet.FleetException;
import dev.heddle.fleet.orders.Report;
import dev.heddle.fleet.repository.Repository;
import java.time.Instant;
import java.time.InstantSource;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Writes a host's report when it changes, and again as a sign of life. Any thread may call. */
final class Reporter {
    private static final Logger LOG = LoggerFactory.getLogger(Reporter.class);

    private final HostConfig config;
    private final Repository repository;
    private final InstantSource clock;
    private @Nullable Report latest;
    private Instant due = Instant.EPOCH;

    Reporter(HostConfig config, Repository repository, InstantSource clock) {
        this.config = config;
        this.repository = repository;
        this.clock = clock;
    }

    /** The report's time is set here. Returns false if it could not be written. */
    synchronized boolean say(Report report) {
        if (!report.equals(latest)) {
            latest = report;
            due = Instant.EPOCH;
        }
        return repeat();
    }

    synchronized boolean repeat() {
        Instant now = clock.instant();
        if (latest != null && !now.isBefore(due)) {
            String key = Report.key(config.ticket().target(), config.id());
            try {
                repository.write(key, config.ticket().sealReport(key, latest.at(now.toEpochMilli())));
                due = now.plus(Report.INTERVAL);
            } catch (FleetException e) {
                LOG.warn("Cannot report: {}", e.getMessage());
                return false;
            }
        }
        return true;
    }
}
