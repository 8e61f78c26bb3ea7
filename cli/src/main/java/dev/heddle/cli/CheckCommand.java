package dev.heddle.cli;

import dev.heddle.cli.shell.Escapes;
import dev.heddle.cli.shell.Terminal;
import dev.heddle.yarn.config.Location;
import dev.heddle.yarn.config.Problem;
import dev.heddle.yarn.queues.Inspection;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "check", description = "Report every problem in a configuration folder, or in one file.")
final class CheckCommand implements Callable<Integer> {
    @Parameters(paramLabel = "FILE|DIR", description = "A queue file, a site file, or the folder that holds them.")
    Path target = Path.of("");

    @Option(names = "--json", description = "Print JSON.")
    boolean json;

    record Verdict(boolean ok, List<Queue> queues, List<Finding> problems) {}

    record Queue(String path) {}

    record Finding(String severity, String file, int line, String message) {
        static Finding of(Problem problem) {
            Location location = problem.location();
            return new Finding(
                    problem.severity().name().toLowerCase(Locale.ROOT),
                    location.file(),
                    location.line(),
                    problem.message());
        }
    }

    @Override
    public Integer call() {
        return report(Terminal.OUT);
    }

    int report(Terminal out) {
        Inspection inspection = Inspection.of(target, Daemons.READERS);
        List<Finding> findings = inspection.problems().stream().map(Finding::of).toList();
        if (json) {
            out.printJson(new Verdict(
                    inspection.ok(),
                    inspection.queues().stream().map(Queue::new).toList(),
                    findings));
        } else {
            for (Finding finding : findings) {
                Location location =
                        new Location(finding.file().isEmpty() ? target.toString() : finding.file(), finding.line());
                out.println(Escapes.oneLine(location + ": " + finding.severity() + ": " + finding.message()));
            }
            out.println(summary(inspection));
        }
        return inspection.ok() ? ExitCode.OK : ExitCode.SOFTWARE;
    }

    private static String summary(Inspection inspection) {
        long errors = inspection.problems().stream().filter(Problem::isError).count();
        String warnings = count(inspection.problems().size() - errors, "warning");
        return inspection.ok()
                ? "Accepted: %s, %s.".formatted(count(inspection.queues().size(), "queue"), warnings)
                : "Refused: %s, %s.".formatted(count(errors, "error"), warnings);
    }

    private static String count(long number, String noun) {
        return number + " " + noun + (number == 1 ? "" : "s");
    }
}
