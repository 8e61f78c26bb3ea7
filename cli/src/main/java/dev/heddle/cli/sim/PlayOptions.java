package dev.heddle.cli.sim;

import dev.heddle.cli.shell.Failure;
import dev.heddle.cli.shell.Table;
import dev.heddle.cli.shell.Terminal;
import dev.heddle.scheduler.resource.Resources;
import dev.heddle.sim.replay.Setup;
import dev.heddle.sim.trace.Trace;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Option;

/** What the commands that play a trace share: the trace, the cluster's shape, and the forms of the report. */
final class PlayOptions {
    @Option(
            names = "--trace",
            paramLabel = "FILE",
            required = true,
            description = "A SWIM, Alibaba batch or Heddle trace.")
    Path traceFile = Path.of("");

    @Option(names = "--html", paramLabel = "FILE", description = "Also write a page with charts.")
    @Nullable
    Path page;

    @Option(names = "--json", description = "Print JSON.")
    boolean json;

    @Option(
            names = "--queues",
            paramLabel = "FILE",
            description = "A Fair or Capacity file. Default: one fair queue, of which masters may hold half.")
    @Nullable
    Path queues;

    @Option(
            names = "--node-size",
            paramLabel = "SIZE",
            converter = SimConverters.Size.class,
            description = "Memory, cores and perhaps GPUs. Default: 64g,16.")
    Resources nodeSize = Resources.ofMibAndCores(64 << 10, 16);

    @ArgGroup(validate = false, heading = TraceOptions.HEADING)
    TraceOptions traceOptions = new TraceOptions();

    /** A page that has no folder to go to is refused here, and not after minutes of play. */
    Trace trace() throws IOException {
        if (page != null
                && (Files.isDirectory(page)
                        || !Files.isDirectory(page.toAbsolutePath().resolveSibling("")))) {
            throw new Failure("%s cannot be written. Give --html a file in a folder that exists.".formatted(page));
        }
        return traceOptions.read(traceFile);
    }

    /** With the given queue file in place of that of {@code --queues}, if there is one. */
    Setup setup(@Nullable Path otherQueues, int nodes) {
        Path file = otherQueues != null ? otherQueues : queues;
        return file == null ? Setup.withOneQueue(nodes, nodeSize) : Setup.withQueueFile(file, nodes, nodeSize);
    }

    /** The page is made from the trace's name. */
    void report(Record result, List<List<List<String>>> tables, UnaryOperator<String> html) throws IOException {
        if (json) {
            Terminal.OUT.printJson(result);
        } else {
            for (int i = 0; i < tables.size(); i++) {
                Terminal.OUT.print(i == 0 ? "" : "\n");
                Table table = new Table();
                tables.get(i).forEach(row -> table.row(row.toArray()));
                table.printTo(Terminal.OUT);
            }
        }
        if (page != null) {
            Files.writeString(page, html.apply(traceFile.toString()));
        }
    }
}
