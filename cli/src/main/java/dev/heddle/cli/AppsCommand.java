package dev.heddle.cli;

import static dev.heddle.cli.shell.Words.time;

import dev.heddle.api.ApplicationFilter;
import dev.heddle.api.ApplicationView;
import dev.heddle.api.Operations;
import dev.heddle.api.Page;
import dev.heddle.cli.shell.Converters;
import dev.heddle.cli.shell.Table;
import dev.heddle.cli.shell.Terminal;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "apps", description = "List applications, newest first, those in history included.")
final class AppsCommand extends Listing<AppsCommand.Answer> {
    /** {@code more} says that the limit left some out. */
    record Answer(List<ApplicationView> applications, boolean more) {}

    @Option(names = "--state", split = ",", paramLabel = "STATE", description = "Only these: ${COMPLETION-CANDIDATES}.")
    Set<ApplicationView.State> states = new HashSet<>();

    @Option(names = "--failed", description = "Only failures, also those in the state FINISHED, as Spark's often are.")
    boolean failed;

    @Option(names = "--user", paramLabel = "USER", description = "Only this user's.")
    @Nullable
    String user;

    @Option(names = "--queue", paramLabel = "QUEUE", description = "Only those in this queue or beneath it.")
    @Nullable
    String queue;

    @Option(
            names = "--limit",
            paramLabel = "N",
            converter = Converters.Positive.class,
            description = "At most this many. Default: ${DEFAULT-VALUE}.")
    int limit = 100;

    @Override
    Answer fetch(Operations cluster) {
        ApplicationFilter filter = ApplicationFilter.of(states, user, queue)
                .withVerdicts(failed ? Set.of(ApplicationView.Verdict.FAILED) : Set.of());
        List<ApplicationView> found = Page.collect(
                request -> {
                    Page<ApplicationView> page = cluster.applications(filter, request);
                    if (page.missing() != null && cluster.gaps().isEmpty() && page.next() == null) {
                        Terminal.ERR.println("Older applications are missing. " + page.missing());
                    }
                    return page;
                },
                limit + 1L);
        return new Answer(found.subList(0, Math.min(limit, found.size())), found.size() > limit);
    }

    @Override
    void print(Answer answer, Terminal out) {
        Table table = new Table()
                .row(row(
                        heading(answer.applications().stream().map(ApplicationView::cluster)),
                        "ID",
                        "STATUS",
                        "PROGRESS",
                        "USER",
                        "QUEUE",
                        "SUBMITTED",
                        "NAME"));
        for (ApplicationView app : answer.applications()) {
            table.row(row(
                    app.cluster(),
                    app.id(),
                    app.status(),
                    Math.round(app.progress() * 100) + "%",
                    app.user(),
                    app.queue(),
                    time(app.submittedAtMillis()),
                    app.name()));
        }
        table.printTo(out);
        if (states.contains(ApplicationView.State.FAILED) && !states.contains(ApplicationView.State.FINISHED)) {
            Terminal.ERR.println(
                    "A job whose master reported its own failure is in the state FINISHED. To list every failure, give --failed instead.");
        }
        if (answer.more()) {
            Terminal.ERR.println("There are more. Raise --limit, or narrow the list.");
        }
    }
}
