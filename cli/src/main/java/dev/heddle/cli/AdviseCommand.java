package dev.heddle.cli;

import static dev.heddle.cli.shell.Words.counted;
import static dev.heddle.cli.shell.Words.time;

import dev.heddle.api.Advice;
import dev.heddle.api.Operations;
import dev.heddle.cli.shell.Escapes;
import dev.heddle.cli.shell.Table;
import dev.heddle.cli.shell.Terminal;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "advise", description = "Say what size a recurring job's containers need.")
final class AdviseCommand extends Listing<Advice> {
    private static final int RUNS_SHOWN = 7;

    @Parameters(
            paramLabel = "NAME",
            description = "The name or id of one of its runs, or the value of its tag heddle.job.")
    String name = "";

    @Option(names = "--user", paramLabel = "USER", description = "Whose job, if several users have one of that name.")
    @Nullable
    String user;

    @Override
    @Nullable
    String subject() {
        return name.matches("application_\\d+_\\d+") ? name : null;
    }

    @Override
    Advice fetch(Operations cluster) {
        return cluster.advice(name, user);
    }

    @Override
    void print(Advice advice, Terminal out) {
        out.println(Escapes.oneLine(
                "Job '%s' of user %s, from %s".formatted(advice.job(), advice.user(), counted(advice.runs(), "run"))));
        for (Advice.Kind kind : advice.kinds()) {
            out.println("\nEach %s asks for %s, and needs %s. %s"
                    .formatted(
                            kind.name(), kind.asked().describe(), kind.advised().describe(), saving(kind)));
            if (kind.evidence().stream().noneMatch(Advice.Evidence::whole)) {
                out.println("  No run has been seen to its end, so it may need more.");
            }
            kind.settings().forEach(setting -> out.println("  Set " + setting));
            Table table = new Table()
                    .row(
                            "  RUN",
                            "STARTED",
                            "ENDED",
                            "CUT SHORT",
                            "MB: MEDIAN",
                            "P95",
                            "PEAK",
                            "CORES: MEDIAN",
                            "P95",
                            "PEAK");
            List<Advice.Evidence> runs = kind.evidence();
            for (Advice.Evidence run : runs.subList(Math.max(0, runs.size() - RUNS_SHOWN), runs.size())) {
                Advice.Spread memory = run.memoryMb();
                Advice.Spread cores = run.cores();
                table.row(
                        "  " + run.application() + (run.whole() ? "" : " (in part)"),
                        time(run.startedAtMillis()),
                        run.containers(),
                        run.cutShort(),
                        (long) memory.median(),
                        (long) memory.p95(),
                        (long) memory.peak(),
                        cores == null ? "unknown" : cores.median(),
                        cores == null ? "unknown" : cores.p95(),
                        cores == null ? "unknown" : cores.peak());
            }
            table.printTo(out);
        }
    }

    private static String saving(Advice.Kind kind) {
        return kind.savedMb() > 0
                ? "That saves %d MB (%d%%)."
                        .formatted(
                                kind.savedMb(),
                                100 * kind.savedMb() / kind.asked().memoryMb())
                : kind.savedMb() < 0
                        ? "That is %d MB more.".formatted(-kind.savedMb())
                        : "That saves nothing, at the sizes that this cluster grants.";
    }
}
