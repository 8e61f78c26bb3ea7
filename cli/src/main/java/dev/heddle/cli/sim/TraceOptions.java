package dev.heddle.cli.sim;

import dev.heddle.cli.shell.Converters;
import dev.heddle.scheduler.resource.Resources;
import dev.heddle.sim.trace.Model;
import dev.heddle.sim.trace.Trace;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** How a trace is read, and what is assumed where it is silent. */
final class TraceOptions {
    static final String HEADING = "%nReading a trace:%n";

    @Option(
            names = "--format",
            paramLabel = "NAME",
            description = "heddle, swim or alibaba. Default: told from the columns.")
    Trace.@Nullable Format format;

    @Option(
            names = "--master-size",
            paramLabel = "SIZE",
            converter = SimConverters.Size.class,
            description = "SWIM: a job's master. Default: 2g,1.")
    Resources master = Model.DEFAULT.master();

    @Option(
            names = "--map-size",
            paramLabel = "SIZE",
            converter = SimConverters.Size.class,
            description = "SWIM: a map. Default: 2g,1.")
    Resources map = Model.DEFAULT.map();

    @Option(
            names = "--reduce-size",
            paramLabel = "SIZE",
            converter = SimConverters.Size.class,
            description = "SWIM: a reduce. Default: 4g,1.")
    Resources reduce = Model.DEFAULT.reduce();

    @Option(
            names = "--start-up",
            paramLabel = "TIME",
            converter = Converters.Time.class,
            description = "SWIM: of a master, and of each task. Default: 10s.")
    Duration startUp = Model.DEFAULT.startUp();

    @Option(
            names = "--map-input",
            paramLabel = "MEMORY",
            converter = Converters.Megabytes.class,
            description = "SWIM: the input for which a map is made. Default: 128m.")
    long mapInputMib = Model.DEFAULT.mapInputMib();

    @Option(
            names = "--max-maps",
            paramLabel = "N",
            converter = SimConverters.Many.class,
            description = "SWIM: in one job. Default: ${DEFAULT-VALUE}.")
    int maxMaps = Model.DEFAULT.maxMaps();

    @Option(
            names = "--reduce-input",
            paramLabel = "MEMORY",
            converter = Converters.Megabytes.class,
            description = "SWIM: the shuffle for which a reduce is made. Default: 1g.")
    long reduceInputMib = Model.DEFAULT.reduceInputMib();

    @Option(
            names = "--max-reduces",
            paramLabel = "N",
            converter = SimConverters.Many.class,
            description = "SWIM: in one job. Default: ${DEFAULT-VALUE}.")
    int maxReduces = Model.DEFAULT.maxReduces();

    @Option(
            names = "--task-rate",
            paramLabel = "MEMORY",
            converter = Converters.Megabytes.class,
            description = "SWIM: what a task gets through in a second. Default: 10m.")
    long mibPerSecond = Model.DEFAULT.mibPerSecond();

    @Option(
            names = "--machine-memory",
            paramLabel = "MEMORY",
            converter = Converters.Megabytes.class,
            description = "Alibaba: what a memory of 1.0 means. Default: 256g.")
    long machineMib = Model.DEFAULT.machineMib();

    Trace read(Path file) throws IOException {
        return Trace.read(
                file,
                format,
                new Model(
                        master,
                        map,
                        reduce,
                        startUp,
                        mapInputMib,
                        maxMaps,
                        reduceInputMib,
                        maxReduces,
                        mibPerSecond,
                        machineMib));
    }
}
