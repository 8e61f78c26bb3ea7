package dev.heddle.cli;

import dev.heddle.api.ApplicationView;
import dev.heddle.api.Operations;
import dev.heddle.api.Trace;
import dev.heddle.cli.shell.Escapes;
import dev.heddle.cli.shell.Terminal;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(name = "trace", description = "Show who caused a job, and what it has caused.")
final class TraceCommand extends Listing<Trace> {
    @Parameters(
            paramLabel = "SUBJECT",
            arity = "1..*",
            description =
                    "An application, a container, a query or a trace id; or a line of HDFS's audit log, its caller context or its client name.")
    List<String> subject = new ArrayList<>();

    @Override
    @Nullable
    String subject() {
        return subject.size() == 1 && subject.get(0).matches("(application|container)_\\w+") ? subject.get(0) : null;
    }

    @Override
    Trace fetch(Operations cluster) {
        return cluster.trace(String.join(" ", subject));
    }

    @Override
    void print(Trace trace, Terminal out) {
        for (Trace.Branch job : trace.jobs()) {
            List<ApplicationView.Cause> origin = job.application().origin();
            for (int depth = 0; depth < origin.size(); depth++) {
                out.println(line(
                        depth,
                        origin.get(depth).kind().name().toLowerCase(Locale.ROOT) + " "
                                + origin.get(depth).name()));
            }
            print(job, origin.size(), " <= " + trace.matched(), out);
        }
        if (trace.more()) {
            Terminal.ERR.println("Some jobs may be left out: there are very many, or history cannot be read.");
        }
    }

    private static void print(Trace.Branch job, int depth, String remark, Terminal out) {
        ApplicationView application = job.application();
        out.println(line(
                depth,
                "%s \"%s\" of %s, %s%s"
                        .formatted(
                                application.id(),
                                application.name(),
                                application.user(),
                                application.status()
                                        + (application.cluster() == null ? "" : " on " + application.cluster()),
                                remark)));
        job.children().forEach(child -> print(child, depth + 1, "", out));
    }

    private static String line(int depth, String text) {
        return "  ".repeat(depth) + Escapes.oneLine(text);
    }
}
