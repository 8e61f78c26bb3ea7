package dev.heddle.cli.sim;

import dev.heddle.cli.reach.ConfOption;
import dev.heddle.cli.shell.Cleanup;
import dev.heddle.cli.shell.Converters;
import dev.heddle.cli.shell.Progress;
import dev.heddle.cli.shell.Table;
import dev.heddle.cli.shell.Terminal;
import dev.heddle.sim.swarm.Load;
import dev.heddle.sim.swarm.Measurement;
import dev.heddle.sim.swarm.Swarm;
import dev.heddle.sim.swarm.Target;
import dev.heddle.sim.swarm.TracePlayer;
import dev.heddle.sim.swarm.Violation;
import dev.heddle.sim.trace.Trace;
import dev.heddle.yarn.config.Settings;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;

@Command(
        name = "swarm",
        sortOptions = false,
        abbreviateSynopsis = true,
        description =
                "Load a manager, Heddle's or stock's, with fake nodes and masters, and check what it grants. Use one that has no real work: fake nodes run nothing.")
final class SwarmCommand implements Callable<Integer> {
    private static final Duration GLANCE = Duration.ofSeconds(1);
    private static final Duration LEAVING = Duration.ofSeconds(40);

    static final class Part extends Converters.Bounded {
        Part() {
            super(64);
        }
    }

    record Outcome(boolean ok, Measurement measured, List<Violation> violations) {}

    // Never taken from the environment, where it is likely to mean a cluster in use.
    @Option(
            names = "--conf",
            paramLabel = "DIR",
            required = true,
            description = "The folder that holds the manager's yarn-site.xml.")
    Path conf = Path.of("");

    @Option(
            names = "--cluster",
            paramLabel = "NAME",
            description = "One of the clusters that heddle.clusters names there.")
    @Nullable
    String cluster;

    @Option(
            names = "--warm-up",
            paramLabel = "TIME",
            converter = Converters.Time.class,
            description = "Not measured. Default: 15s, and none for a trace.")
    @Nullable
    Duration warmUp;

    @Option(
            names = "--time",
            paramLabel = "TIME",
            converter = Converters.Time.class,
            description = "Measured. Default: 15s, and for a trace until it ends, within a day.")
    @Nullable
    Duration time;

    @Option(names = "--trace", paramLabel = "FILE", description = "Play its jobs, instead of the load's applications.")
    @Nullable
    Path traceFile;

    @Option(
            names = "--speed",
            paramLabel = "N",
            converter = SimConverters.Many.class,
            description = "Play the trace N times as fast.")
    int speed = 1;

    @Option(
            names = "--part",
            paramLabel = "N",
            converter = Part.class,
            description = "A number of its own for each swarm that shares the manager.")
    int part = 1;

    @Option(names = "--json", description = "Print JSON.")
    boolean json;

    @ArgGroup(validate = false, heading = LoadOptions.HEADING)
    LoadOptions loadOptions = new LoadOptions();

    @ArgGroup(validate = false, heading = TraceOptions.HEADING)
    TraceOptions traceOptions = new TraceOptions();

    @Override
    public Integer call() throws IOException {
        Settings site = Settings.load(conf);
        Target target = Target.read(
                cluster == null ? site : ConfOption.clusterIn(site, cluster).settings());
        Trace trace = traceFile == null ? null : traceOptions.read(traceFile);
        CompletableFuture<Void> left = new CompletableFuture<>();
        try (Cleanup cleanup = new Cleanup();
                Swarm swarm = new Swarm(target, (part - 1) * Load.MAX_NODES, part)) {
            cleanup.open(() -> swarm, running -> () -> interrupt(running, left));
            try {
                return report(measure(swarm, trace));
            } finally {
                try {
                    if (!swarm.leave(LEAVING)) {
                        Terminal.ERR.println(
                                "The manager did not hear all of the swarm leave. The rest will expire there.");
                    }
                } finally {
                    left.complete(null);
                }
            }
        }
    }

    /** On a signal, the swarm's own thread must do the leaving. */
    private static void interrupt(Swarm swarm, CompletableFuture<Void> left) {
        swarm.interrupt();
        left.join();
    }

    private Outcome measure(Swarm swarm, @Nullable Trace trace) {
        Load load = loadOptions.load();
        try (Progress progress = new Progress(Terminal.ERR)) {
            load.addNodesTo(swarm);
            swarm.runUntilJoined(left -> progress.show("Registering nodes: %,d to go".formatted(left)));
            BooleanSupplier done = () -> false;
            if (trace == null) {
                load.addApplicationsTo(swarm);
                swarm.runUntilJoined(left -> progress.show("Starting masters: %,d to go".formatted(left)));
            } else {
                done = new TracePlayer(swarm, trace, load.poll(), speed)::isDone;
            }
            run(
                    swarm,
                    done,
                    Objects.requireNonNullElse(warmUp, Duration.ofSeconds(trace == null ? 15 : 0)),
                    "Warming up",
                    progress);
            run(
                    swarm,
                    done,
                    Objects.requireNonNullElse(time, trace == null ? Duration.ofSeconds(15) : Duration.ofDays(1)),
                    "Measuring",
                    progress);
            Measurement measured = swarm.measurement();
            List<Violation> violations = swarm.violations();
            return new Outcome(violations.isEmpty(), measured, violations);
        }
    }

    private static void run(Swarm swarm, BooleanSupplier done, Duration length, String phase, Progress progress) {
        swarm.restartMeasurement();
        for (long second = 1;
                second <= length.toSeconds() && !swarm.isInterrupted() && !swarm.runUntil(done, GLANCE);
                second++) {
            progress.show("%s: %d s, %,d containers".formatted(phase, second, swarm.containers()));
        }
    }

    private int report(Outcome outcome) {
        if (json) {
            Terminal.OUT.printJson(outcome);
        } else {
            print(outcome.measured());
            outcome.violations()
                    .forEach(broken ->
                            Terminal.OUT.println("BROKEN, %,d times: %s.".formatted(broken.count(), broken.first())));
            if (outcome.ok()) {
                Terminal.OUT.println("Every grant passed the checks.");
            }
        }
        return outcome.ok() ? ExitCode.OK : ExitCode.SOFTWARE;
    }

    private static void print(Measurement seen) {
        new Table()
                .row(
                        "Containers",
                        "%,.0f a second: %,d in %.1f s, and %,d in the worst second"
                                .formatted(
                                        seen.containersPerSecond(),
                                        seen.containers(),
                                        seen.seconds(),
                                        seen.fewestInASecond()))
                .row(
                        "",
                        "%,d completed, %,d lost or preempted, %,d surplus"
                                .formatted(seen.completed(), seen.lost(), seen.surplus()))
                .row("Ask to grant", times(seen.askToGrantMillis()))
                .row("Masters' calls", "%,d, answered in %s".formatted(seen.polls(), times(seen.pollMillis())))
                .row("Heartbeats", "%,d, answered in %s".formatted(seen.heartbeats(), times(seen.heartbeatMillis())))
                .row(
                        "",
                        "at most %.1f s apart; %,d nodes told to register again"
                                .formatted(seen.longestSilenceSeconds(), seen.nodeResyncs()))
                .row("Calls repeated", "%,d".formatted(seen.retries()))
                .row("The swarm's CPU", "%.2f cores".formatted(seen.swarmCores()))
                .printTo(Terminal.OUT);
    }

    private static String times(Measurement.Millis millis) {
        return "%,.1f ms at the median, %,.1f at p99, %,.1f at most"
                .formatted(millis.median(), millis.p99(), millis.max());
    }
}
