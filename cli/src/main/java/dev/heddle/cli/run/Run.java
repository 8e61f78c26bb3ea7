package dev.heddle.cli.run;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.heddle.cli.reach.ManagerCall;
import dev.heddle.cli.shell.Backoff;
import dev.heddle.cli.shell.Cleanup;
import dev.heddle.cli.shell.Failure;
import dev.heddle.cli.shell.Terminal;
import dev.heddle.yarn.config.Settings;
import dev.heddle.yarn.logs.AgentClient;
import dev.heddle.yarn.logs.ContainerLogs;
import dev.heddle.yarn.logs.LineSink;
import dev.heddle.yarn.logs.LogChoice;
import dev.heddle.yarn.logs.LogFile;
import dev.heddle.yarn.logs.LogReader;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.api.records.ApplicationReport;
import org.apache.hadoop.yarn.api.records.FinalApplicationStatus;
import org.apache.hadoop.yarn.exceptions.YarnException;

/** The client's side of a run: submits it, streams its containers' output and reports how it ended. For one thread. */
public final class Run {
    /** A wait shorter than this is ordinary, and gets no explanation. */
    private static final Duration QUIET_WAIT = Duration.ofSeconds(3);

    private static final Duration BETWEEN_NOTICES = Duration.ofSeconds(15);

    /** A manager or an agent that restarts loses nothing, so a run outlasts a short absence. */
    private static final Duration LONGEST_OUTAGE = Duration.ofMinutes(2);

    private static final Set<String> OUTPUT = Set.of("stdout", "stderr");

    private final Submission submission;
    private final Configuration hadoop;
    private final Journal journal = new Journal();
    private final LineSink lines = new LineSink(Run::show);
    private final boolean isSingle;
    private Instant nextNotice = Instant.now().plus(QUIET_WAIT);
    private String lastNotice = "";

    private Run(Submission submission, Configuration hadoop, boolean isSingle) {
        this.submission = submission;
        this.hadoop = hadoop;
        this.isSingle = isSingle;
    }

    /** Returns if every container succeeded, and throws {@link Failure} if not. */
    public static void execute(RunRequest request, Settings site) throws IOException, InterruptedException {
        ManagerCall.logIn(site);
        Configuration hadoop = site.hadoop();
        try (Cleanup cleanup = new Cleanup()) {
            Submission submission = cleanup.open(() -> Submission.submit(request, hadoop));
            Terminal.ERR.println("Submitted " + submission.id());
            ApplicationReport last = new Run(submission, hadoop, request.count() == 1)
                    .follow(ManagerCall.agentsOf(site, submission.id().toString()));
            if (last.getFinalApplicationStatus() != FinalApplicationStatus.SUCCEEDED) {
                String outcome =
                        last.getFinalApplicationStatus() == FinalApplicationStatus.KILLED ? "was killed" : "failed";
                throw new Failure("%s %s: %s"
                        .formatted(
                                submission.id(), outcome, last.getDiagnostics().strip()));
            }
        }
    }

    private ApplicationReport follow(AgentClient agents) throws IOException, InterruptedException {
        ApplicationReport report = report();
        LogReader masterLog = new LogReader(
                hadoop,
                agents,
                submission.id(),
                report.getUser(),
                LogChoice.whole(Journal.FILE::equals),
                new LineSink((file, bytes) -> journal.read(new String(bytes, UTF_8))));
        LogReader output = new LogReader(
                hadoop, agents, submission.id(), report.getUser(), LogChoice.whole(OUTPUT::contains), this::accept);
        Optional<ContainerLogs> master = Optional.empty();
        Backoff backoff = new Backoff();
        while (true) {
            long before = masterLog.bytesRead() + output.bytesRead();
            boolean hasEnded = submission.hasEnded();
            master = master.isPresent() ? master : RunMaster.logsAt(report.getOriginalTrackingUrl());
            master.ifPresent(logs -> masterLog.poll(logs, hasEnded));
            journal.containers().forEach(logs -> output.poll(logs, hasEnded || journal.hasEnded(logs.container())));
            if (hasEnded) {
                break;
            }
            explainWait(masterLog
                    .refusal()
                    .or(output::refusal)
                    .orElse(report.getDiagnostics().strip()));
            backoff.pause(masterLog.bytesRead() + output.bytesRead() > before);
            report = report();
        }
        boolean hasSucceeded = report.getFinalApplicationStatus() == FinalApplicationStatus.SUCCEEDED;
        // A failure is reported at once: its cause may be a node that will never answer.
        Instant deadline = Instant.now().plus(hasSucceeded ? LONGEST_OUTAGE : Duration.ZERO);
        List<ContainerLogs> unread = new ArrayList<>();
        if (master.isPresent()) {
            unread.addAll(
                    readRest(masterLog, List.of(master.get()), master.get().container()::equals, deadline));
        }
        unread.addAll(readRest(output, journal.containers(), journal::hasStarted, deadline));
        lines.flush();
        if (!unread.isEmpty() && hasSucceeded) {
            throw new Failure("%s succeeded, but some of its output could not be read from %s. Try: heddle logs %s"
                    .formatted(submission.id(), unread.get(0).agent(), submission.id()));
        }
        return report;
    }

    /** Returns the containers whose logs could not be read. An agent that is silent has until the deadline to come back. */
    private static List<ContainerLogs> readRest(
            LogReader reader, Collection<ContainerLogs> known, Predicate<String> wantsContainer, Instant deadline)
            throws IOException, InterruptedException {
        if (reader.incomplete(known).isEmpty()) {
            return List.of();
        }
        for (boolean first = true; ; first = false) {
            List<ContainerLogs> unread = reader.finish(known, wantsContainer);
            if (reader.silentAgents().isEmpty()
                    || reader.refusal().isPresent()
                    || !Instant.now().isBefore(deadline)) {
                return unread;
            }
            if (first) {
                Terminal.ERR.println(
                        "The rest of the output is on %s, which does not answer. Waiting up to %d s for it."
                                .formatted(reader.silentAgents().iterator().next(), LONGEST_OUTAGE.toSeconds()));
            }
            Thread.sleep(1_000);
        }
    }

    private ApplicationReport report() throws InterruptedException {
        Instant deadline = Instant.now().plus(LONGEST_OUTAGE);
        for (boolean first = true; ; first = false) {
            try {
                return submission.report();
            } catch (YarnException e) {
                throw new Failure(Failure.messageOf(e));
            } catch (IOException e) {
                if (Instant.now().isAfter(deadline)) {
                    throw new Failure("The manager has not answered for %d s.".formatted(LONGEST_OUTAGE.toSeconds()));
                }
                if (first) {
                    Terminal.ERR.println("The manager does not answer. Waiting up to %d s for it."
                            .formatted(LONGEST_OUTAGE.toSeconds()));
                }
                Thread.sleep(1_000);
            }
        }
    }

    private void explainWait(String diagnostics) {
        if (!diagnostics.isEmpty()
                && !diagnostics.equals(lastNotice)
                && Instant.now().isAfter(nextNotice)) {
            Terminal.ERR.println(diagnostics);
            lastNotice = diagnostics;
            nextNotice = Instant.now().plus(BETWEEN_NOTICES);
        }
    }

    /** One container's output goes to a pipe byte for byte. Otherwise it goes by whole lines. */
    private void accept(LogFile file, byte[] bytes) {
        if (isSingle && !streamOf(file).isScreen()) {
            streamOf(file).write(bytes);
        } else {
            lines.accept(file, bytes);
        }
    }

    private static void show(LogFile file, byte[] bytes) {
        Terminal stream = streamOf(file);
        if (stream.isScreen()) {
            stream.print(new String(bytes, UTF_8));
        } else {
            stream.write(bytes);
        }
    }

    private static Terminal streamOf(LogFile file) {
        return file.name().equals("stdout") ? Terminal.OUT : Terminal.ERR;
    }
}
