package dev.heddle.cli;

import dev.heddle.api.Operations;
import dev.heddle.api.Plan;
import dev.heddle.api.QueueDraft;
import dev.heddle.api.Size;
import dev.heddle.api.Why;
import dev.heddle.cli.shell.Escapes;
import dev.heddle.cli.shell.Table;
import dev.heddle.cli.shell.Terminal;
import dev.heddle.yarn.config.Settings;
import dev.heddle.yarn.queues.Inspection;
import dev.heddle.yarn.queues.QueueSource;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(name = "plan", description = "Show what a queue file would do to the running cluster. It changes nothing.")
final class PlanCommand extends Report<Plan> {
    @Parameters(paramLabel = "FILE", description = "A Fair or Capacity file.")
    Path file = Path.of("");

    @Override
    Plan fetch(Operations cluster) {
        Settings site = conf.settings();
        QueueSource source = Inspection.queueFile(file, site).withFullPaths(site);
        return cluster.plan(new QueueDraft(
                QueueDraft.Kind.valueOf(source.kind().name()), source.file(), source.text(), source.includes()));
    }

    @Override
    void print(Plan plan, Terminal out) {
        plan.warnings().forEach(warning -> out.println(Escapes.oneLine(warning)));
        if (plan.queues().isEmpty()) {
            out.println("No queue's shares would change.");
        } else {
            printQueues(plan.queues(), out);
        }
        out.println("");
        if (plan.applications().isEmpty()) {
            out.println("Nothing would start, wait or be preempted that would not anyway.");
        } else {
            printApplications(plan.applications(), out);
        }
        if (!plan.settled()) {
            out.println("The time ran out while containers were still being preempted, so there would be more.");
        }
    }

    private static void printQueues(List<Plan.Queue> queues, Terminal out) {
        Table table = new Table().row("QUEUE", "SHARE", "NOW", "WITH THE FILE");
        for (Plan.Queue queue : queues) {
            addRow(table, queue, "guarantee", Plan.Shares::guarantee);
            addRow(table, queue, "maximum", Plan.Shares::maximum);
            addRow(table, queue, "steady share", Plan.Shares::steadyShare);
            addRow(table, queue, "fair share", Plan.Shares::fairShare);
        }
        table.printTo(out);
    }

    private static void addRow(Table table, Plan.Queue queue, String name, Function<Plan.Shares, Size> share) {
        Optional<Size> before = Optional.ofNullable(queue.before()).map(share);
        Optional<Size> after = Optional.ofNullable(queue.after()).map(share);
        String none = queue.label().isEmpty() ? "no such queue" : "";
        String old = before.map(Report::amount).orElse("");
        String next = after.map(Report::amount).orElse("");
        // A queue that comes or goes has a row even if it has nothing.
        if (!old.equals(next) || (before.isEmpty() != after.isEmpty() && name.equals("maximum"))) {
            table.row(
                    queue.label().isEmpty() ? queue.path() : queue.path() + " on " + queue.label(),
                    name,
                    before.isEmpty() ? none : old,
                    after.isEmpty() ? none : next);
        }
    }

    private static void printApplications(List<Plan.Application> applications, Terminal out) {
        Table table = new Table().row("APPLICATION", "QUEUE", "START", "PREEMPTED", "WAIT", "BECAUSE");
        for (Plan.Application application : applications) {
            Plan.Fate before = application.before();
            Plan.Fate after = application.after();
            Why.Reason reason = after.reason();
            table.row(
                    application.id(),
                    application.queue(),
                    count(after.start(), before.start()),
                    count(after.preempted(), before.preempted()),
                    after.fails() ? "fails" : after.waiting(),
                    reason == null ? "" : reason.message());
        }
        table.printTo(out);
    }

    private static String count(int withTheFile, int without) {
        return without == 0 ? String.valueOf(withTheFile) : "%d (now %d)".formatted(withTheFile, without);
    }
}
