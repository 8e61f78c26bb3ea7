package dev.heddle.cli;

import dev.heddle.api.ApplicationDetail;
import dev.heddle.api.ApplicationView;
import dev.heddle.api.AttemptView;
import dev.heddle.api.ContainerView;
import dev.heddle.api.Operations;
import dev.heddle.api.Page;
import dev.heddle.cli.shell.Table;
import dev.heddle.cli.shell.Terminal;
import java.util.List;
import java.util.Objects;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(name = "app", description = "Show an application, its diagnostics, attempts and containers.")
final class AppCommand extends Report<AppCommand.Answer> {
    record Answer(ApplicationView application, List<AttemptView> attempts, List<ContainerView> containers) {}

    @Parameters(paramLabel = "ID", description = "The application.")
    String id = "";

    @Override
    String subject() {
        return id;
    }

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
                        container.state(),
                        container.node(),
                        container.size().describe(),
                        Objects.toString(container.exitStatus(), "-"));
            }
            containers.printTo(out);
        }
    }
}
