package dev.heddle.cli;

import static dev.heddle.cli.shell.Words.time;

import dev.heddle.api.ApplicationDetail;
import dev.heddle.api.ApplicationView;
import dev.heddle.api.AttemptView;
import dev.heddle.api.ContainerView;
import dev.heddle.api.Operations;
import dev.heddle.api.Page;
import dev.heddle.cli.shell.Table;
import dev.heddle.cli.shell.Terminal;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import picocli.CommandLine.Command;

@Command(name = "app", description = "Show an application, its diagnostics, attempts and containers.")
final class AppCommand extends ApplicationQuery<AppCommand.Answer> {
    private static final int MAX_FAILURES = 3;

    record Answer(ApplicationView application, List<AttemptView> attempts, List<ContainerView> containers) {}

    @Override
    Answer fetch(Operations cluster) {
        ApplicationDetail detail = cluster.application(id);
        return new Answer(detail.application(), detail.attempts(), Page.collect(page -> cluster.containers(id, page)));
    }

    @Override
    void print(Answer answer, Terminal out) {
        ApplicationView app = answer.application();
        Table facts = new Table()
                .row("Id", app.id())
                .row("Name", app.name())
                .row("Type", app.type())
                .row("User", app.user())
                .row("Queue", app.queue())
                .row("Status", app.status())
                .row("Submitted", time(app.submittedAtMillis()));
        if (app.cluster() != null) {
            facts.row("Cluster", app.cluster() + (app.placement() == null ? "" : ": " + app.placement()));
        }
        if (app.endedAtMillis() == null) {
            facts.row("Progress", Math.round(app.progress() * 100) + "%")
                    .row("Used", app.used().describe());
        } else {
            facts.row("Ended", time(app.endedAtMillis()));
        }
        facts.printTo(out);
        if (!app.diagnostics().isBlank()) {
            out.print("\nDiagnostics\n" + app.diagnostics().strip().indent(2));
        }
        printFailures(answer, out);
        out.println("");
        Table attempts = new Table().row("ATTEMPT", "STATE", "STARTED", "MASTER'S NODE");
        for (AttemptView attempt : answer.attempts()) {
            attempts.row(
                    attempt.id(),
                    attempt.state(),
                    time(attempt.startedAtMillis()),
                    attempt.master() == null ? "-" : attempt.master().node());
        }
        attempts.printTo(out);
        if (!answer.containers().isEmpty()) {
            out.println("");
            Table containers = new Table().row("CONTAINER", "STATE", "NODE", "SIZE", "EXIT");
            for (ContainerView container : answer.containers()) {
                containers.row(
                        container.id(),
                        container.outcome(),
                        container.node(),
                        container.size().describe(),
                        Objects.toString(container.exitStatus(), "-"));
            }
            containers.printTo(out);
        }
    }

    /** A master often says only that a task failed. The first containers to fail say why; later ones are often their consequence. */
    private static void printFailures(Answer answer, Terminal out) {
        answer.containers().stream()
                .filter(ContainerView::hasFailed)
                .sorted(Comparator.comparingLong(failed -> Objects.requireNonNullElse(failed.endedAtMillis(), 0L)))
                .limit(MAX_FAILURES)
                .filter(failed -> !answer.application()
                        .diagnostics()
                        .contains(failed.diagnostics().strip()))
                .forEach(failed -> out.print("\n%s on %s ended with status %d\n%s"
                        .formatted(
                                failed.id(),
                                failed.node(),
                                failed.exitStatus(),
                                failed.diagnostics().strip().indent(2))));
    }
}
