package dev.heddle.manager.logs;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.heddle.api.ApiException;
import dev.heddle.api.ApplicationView;
import dev.heddle.api.LogLines;
import dev.heddle.api.LogQuery;
import dev.heddle.api.Operations;
import dev.heddle.cluster.id.ContainerKey;
import dev.heddle.yarn.logs.AgentClient;
import dev.heddle.yarn.logs.ContainerLogs;
import dev.heddle.yarn.logs.LineSink;
import dev.heddle.yarn.logs.LogChoice;
import dev.heddle.yarn.logs.LogReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.Set;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.conf.YarnConfiguration;

/** One reading of one application's logs, wherever they are. It runs on its caller's thread. */
public final class ApplicationLogs {
    private static final int MAX_TEXT_CHARS = 1_000;
    private static final int MAX_NAMED_AGENTS = 10;
    private static final Duration BUSY_PAUSE = Duration.ofMillis(200);

    /** Also the least time between surveys, each of which is a query on the manager's writer. */
    private static final Duration QUIET_PAUSE = Duration.ofSeconds(1);

    private final LogQuery query;
    private final Roster roster;
    private final LineSearch search;
    private final LineSink lines;
    private final LogReader reader;
    private ApplicationView application;
    private Instant surveyed = Instant.now();

    /**
     * Returns why some logs may be missing, if an agent did not answer.
     *
     * @throws ApiException for a wrong query, and if there are no such logs
     * @throws IOException if the sink threw it
     */
    public static Optional<String> read(
            Configuration hadoop,
            AgentClient agents,
            Operations cluster,
            String applicationId,
            LogQuery query,
            LogLines.Sink sink)
            throws IOException, InterruptedException {
        try {
            return new ApplicationLogs(hadoop, agents, cluster, applicationId, query, sink).read();
        } catch (UncheckedIOException e) {
            throw e.getCause();
        }
    }

    private Optional<String> silence() {
        return reader.refusal()
                .or(() -> Optional.of(reader.silentAgents())
                        .filter(agents -> !agents.isEmpty())
                        .map(ApplicationLogs::explainSilence));
    }

    private static String explainSilence(Set<String> agents) {
        return agents.size() == 1
                ? "The agent at %s does not answer, so its logs may be missing."
                        .formatted(agents.iterator().next())
                : "%d agents do not answer, so their logs may be missing: %s%s"
                        .formatted(
                                agents.size(),
                                agents.stream().limit(MAX_NAMED_AGENTS).collect(joining(", ")),
                                agents.size() > MAX_NAMED_AGENTS ? " and more." : ".");
    }

    private ApplicationLogs(
            Configuration hadoop,
            AgentClient agents,
            Operations cluster,
            String applicationId,
            LogQuery query,
            LogLines.Sink sink) {
        this.query = query;
        String text = requireNonNullElse(query.text(), "");
        long tailBytes = requireNonNullElse(query.tailBytes(), Long.MAX_VALUE);
        if (text.length() > MAX_TEXT_CHARS || text.indexOf('\n') >= 0) {
            throw wrong("The text to search for must be one line of at most %d characters.".formatted(MAX_TEXT_CHARS));
        }
        if (tailBytes < 0) {
            throw wrong("The tail is a number of bytes, and cannot be negative.");
        }
        ContainerKey key = query.container() == null
                ? null
                : ContainerKey.parse(query.container())
                        .orElseThrow(() ->
                                wrong("The container '%s' is not an id such as container_1700000000000_0042_01_000001."
                                        .formatted(query.container())));
        String container = key == null ? null : key.toString();
        roster = new Roster(cluster, applicationId, container);
        application = roster.survey();
        if (key != null && !key.application().toString().equals(application.id())) {
            throw wrong("The container %s is not one of %s.".formatted(key, application.id()));
        }
        search = new LineSearch(text, sink);
        lines = new LineSink(search);
        reader = new LogReader(
                hadoop,
                agents,
                ApplicationId.fromString(application.id()),
                application.user(),
                new LogChoice(container, name -> query.file() == null || name.equals(query.file()), tailBytes),
                lines);
    }

    private Optional<String> read() throws InterruptedException {
        try {
            if (!application.state().hasEnded()) {
                reader.readRolled();
                readWhileItRuns();
            }
            if (application.state().hasEnded()) {
                reader.finish(roster.all(), container -> true);
            }
        } catch (IOException e) {
            throw new ApiException(
                    ApiException.Code.UNAVAILABLE,
                    "The aggregated logs of %s cannot be read: %s"
                            .formatted(
                                    application.id(),
                                    String.valueOf(e.getMessage())
                                            .lines()
                                            .findFirst()
                                            .orElse("")));
        }
        lines.flush();
        if (!reader.hasFoundLogs()) {
            throw nothingFound();
        }
        search.flush();
        return silence();
    }

    private void readWhileItRuns() throws InterruptedException {
        do {
            long before = reader.bytesRead();
            for (ContainerLogs logs : roster.toPoll()) {
                boolean isOver = roster.isOver(logs, surveyed);
                reader.poll(logs, isOver);
                if (isOver && !reader.silentAgents().contains(logs.agent())) {
                    roster.lastLook(logs);
                }
                if (query.follow()) {
                    search.flushIfDue();
                }
            }
            if (query.follow()) {
                reader.caughtUp();
                search.flush();
                Thread.sleep((reader.bytesRead() > before ? BUSY_PAUSE : QUIET_PAUSE).toMillis());
            }
            // Even without following: an application that ended meanwhile may have had its logs moved.
            if (!query.follow() || !Instant.now().isBefore(surveyed.plus(QUIET_PAUSE))) {
                surveyed = Instant.now();
                application = roster.survey();
            }
        } while (query.follow() && !application.state().hasEnded());
    }

    private ApiException nothingFound() {
        if (silence().isPresent()) {
            return new ApiException(ApiException.Code.UNAVAILABLE, silence().orElseThrow());
        }
        if (query.container() == null
                && roster.all().isEmpty()
                && !application.state().hasEnded()) {
            return new ApiException(
                    ApiException.Code.NOT_FOUND,
                    "%s has no logs yet: no container has started. To see why: heddle why %1$s"
                            .formatted(application.id()));
        }
        return new ApiException(
                ApiException.Code.NOT_FOUND,
                "No logs %sof %s were found, on its nodes or under %s."
                        .formatted(
                                query.file() == null ? "" : "named '" + query.file() + "' ",
                                requireNonNullElse(query.container(), application.id()),
                                YarnConfiguration.NM_REMOTE_APP_LOG_DIR));
    }

    private static ApiException wrong(String message) {
        return new ApiException(ApiException.Code.BAD_REQUEST, message);
    }
}
