package dev.heddle.cli;

import static dev.heddle.cli.shell.Words.counted;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.heddle.cli.migration.Survey;
import dev.heddle.cli.reach.ConfOption;
import dev.heddle.cli.shell.Escapes;
import dev.heddle.cli.shell.Failure;
import dev.heddle.cli.shell.Table;
import dev.heddle.cli.shell.Terminal;
import dev.heddle.yarn.config.KeyUse;
import dev.heddle.yarn.config.Location;
import dev.heddle.yarn.config.Problem;
import dev.heddle.yarn.config.Settings;
import dev.heddle.yarn.queues.Inspection;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "check",
        description =
                "Report every problem in a configuration folder or one file, and what in a folder will differ from stock YARN.")
final class CheckCommand implements Callable<Integer> {
    @Parameters(paramLabel = "FILE|DIR", description = "A queue file, a site file, or the folder that holds them.")
    Path given = Path.of("");

    @Option(
            names = "--cluster",
            paramLabel = "NAME",
            description = "Check the folder of one of the clusters that heddle.clusters names in DIR.")
    @Nullable
    String cluster;

    @Option(names = "--keys", description = "List each key of a folder: honoured, ignored, or left to others.")
    boolean listsKeys;

    @Option(names = "--json", description = "Print JSON.")
    boolean json;

    /** The last two are only for a folder that is accepted. */
    @JsonInclude(JsonInclude.Include.NON_NULL)
    record Verdict(
            boolean ok,
            List<Queue> queues,
            List<Finding> problems,
            @Nullable List<Key> keys,
            @Nullable List<Survey.Difference> differences) {}

    record Queue(String path) {}

    record Finding(String severity, String file, int line, String message) {
        static Finding of(Problem problem) {
            Location location = problem.location();
            return new Finding(word(problem.severity()), location.file(), location.line(), problem.message());
        }
    }

    record Key(String key, String use, String file, int line) {
        static Key of(KeyUse key) {
            return new Key(
                    key.key(),
                    word(key.use()),
                    key.location().file(),
                    key.location().line());
        }
    }

    @Override
    public Integer call() {
        return report(Terminal.OUT);
    }

    int report(Terminal out) {
        Path target = target();
        // The survey goes last among the readers, so that it sees which keys they took.
        AtomicReference<Survey> taken = new AtomicReference<>();
        List<Consumer<Settings>> readers = new ArrayList<>(Daemons.READERS);
        readers.add(site -> taken.set(Survey.of(site)));
        Inspection inspection = Inspection.of(target, readers);
        // After an error, a key may be unread only because its reader stopped.
        Optional<Survey> survey =
                Optional.ofNullable(taken.get()).filter(any -> inspection.ok() && Files.isDirectory(target));
        List<Finding> findings = inspection.problems().stream().map(Finding::of).toList();
        if (json) {
            out.printJson(new Verdict(
                    inspection.ok(),
                    inspection.queues().stream().map(Queue::new).toList(),
                    findings,
                    survey.map(site -> site.keys().stream().map(Key::of).toList())
                            .orElse(null),
                    survey.map(Survey::differences).orElse(null)));
        } else {
            for (Finding finding : findings) {
                Location location =
                        new Location(finding.file().isEmpty() ? target.toString() : finding.file(), finding.line());
                out.println(Escapes.oneLine(location + ": " + finding.severity() + ": " + finding.message()));
            }
            survey.ifPresent(site -> print(site, out));
            out.println(summary(inspection));
        }
        return inspection.ok() ? ExitCode.OK : ExitCode.SOFTWARE;
    }

    private Path target() {
        if (cluster == null) {
            return given;
        } else if (Files.isRegularFile(given)) {
            throw new Failure(
                    "%s is a file. With --cluster, give the folder that names the clusters.".formatted(given));
        }
        return ConfOption.clusterIn(Settings.load(given), cluster).conf();
    }

    private void print(Survey survey, Terminal out) {
        survey.differences()
                .forEach(each ->
                        out.println(Escapes.oneLine("differs from stock: " + each.subject() + ": " + each.message())));
        if (listsKeys) {
            Table table = new Table();
            survey.keys().forEach(key -> table.row(word(key.use()), key.key(), key.location()));
            table.printTo(out);
        }
        out.println("Keys: %d honoured, %d ignored, %d left to clients, libraries and other servers.%s"
                .formatted(
                        survey.count(KeyUse.Use.HONOURED),
                        survey.count(KeyUse.Use.IGNORED),
                        survey.count(KeyUse.Use.OTHERS),
                        listsKeys ? "" : " --keys lists them."));
    }

    private static String summary(Inspection inspection) {
        long errors = inspection.problems().stream().filter(Problem::isError).count();
        String warnings = counted(inspection.problems().size() - errors, "warning");
        return inspection.ok()
                ? "Accepted: %s, %s.".formatted(counted(inspection.queues().size(), "queue"), warnings)
                : "Refused: %s, %s.".formatted(counted(errors, "error"), warnings);
    }

    private static String word(Enum<?> value) {
        return value.name().toLowerCase(Locale.ROOT);
    }
}
