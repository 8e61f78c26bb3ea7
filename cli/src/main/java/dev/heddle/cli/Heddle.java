package dev.heddle.cli;

import dev.heddle.api.ApiException;
import dev.heddle.cli.fleet.FleetCommand;
import dev.heddle.cli.shell.Cleanup;
import dev.heddle.cli.shell.Failure;
import dev.heddle.cli.shell.Logging;
import dev.heddle.cli.shell.Terminal;
import dev.heddle.cli.sim.SimCommand;
import dev.heddle.fleet.FleetException;
import dev.heddle.sim.SimulationException;
import dev.heddle.store.StoreException;
import dev.heddle.yarn.config.ConfigException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.NoSuchFileException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import org.apache.hadoop.util.StringUtils;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.UnmatchedArgumentException;

/** The entry point. It alone turns an outcome into an exit status: 0 done, 1 failed or refused, 2 wrong usage. */
@Command(name = "heddle", description = "Runs and operates a Heddle cluster.", synopsisSubcommandLabel = "COMMAND")
public final class Heddle {
    private static final List<Class<?>> COMMANDS = List.of(
            DemoCommand.class,
            UpCommand.class,
            ManagerCommand.class,
            AgentCommand.class,
            RouterCommand.class,
            LogIndexerCommand.class,
            RunCommand.class,
            AppsCommand.class,
            AppCommand.class,
            WhyCommand.class,
            LogsCommand.class,
            ShellCommand.class,
            TraceCommand.class,
            KillCommand.class,
            NodesCommand.class,
            DrainCommand.class,
            QueuesCommand.class,
            TopCommand.class,
            AdviseCommand.class,
            ConsoleCommand.class,
            EnvCommand.class,
            TokenCommand.class,
            CheckCommand.class,
            PlanCommand.class,
            LabelsCommand.class,
            FleetCommand.class,
            SimCommand.class,
            CompletionCommand.class);

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            scope = ScopeType.INHERIT,
            description = "Show this help.")
    boolean help;

    @Option(names = "--version", versionHelp = true, description = "Show Heddle's version.")
    boolean version;

    public static void main(String[] args) {
        // Or Java would answer any server's challenge from this account's ticket cache: for a master's page that the
        // manager relays, and for a command whose own token has just been refused.
        System.setProperty("javax.security.auth.useSubjectCredsOnly", "true");
        System.exit(execute(args));
    }

    static int execute(String... args) {
        Logging.off();
        // Describing a command loads its classes, so when one is named the others are left out.
        List<Class<?>> named = COMMANDS.stream()
                .filter(command -> args.length > 0
                        && command.getAnnotation(Command.class).name().equals(args[0]))
                .toList();
        return commandLine(named.isEmpty() ? COMMANDS : named).execute(args);
    }

    /** With every command, for those who describe them. */
    public static CommandLine commandLine() {
        return commandLine(COMMANDS);
    }

    private static CommandLine commandLine(List<Class<?>> commands) {
        CommandLine heddle = new CommandLine(new Heddle());
        commands.forEach(heddle::addSubcommand);
        heddle.getCommandSpec().version("Heddle " + Heddle.class.getPackage().getImplementationVersion());
        Optional.ofNullable(heddle.getSubcommands().get("run")).ifPresent(run -> run.setStopAtPositional(true));
        return heddle.setExpandAtFiles(false)
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setParameterExceptionHandler((mistake, unused) -> wrongUsage(mistake))
                .setExecutionExceptionHandler((failure, command, parsed) -> failed(failure));
    }

    private static int wrongUsage(ParameterException mistake) {
        CommandLine command = mistake.getCommandLine();
        if (command.getParent() == null && !(mistake instanceof UnmatchedArgumentException)) {
            Terminal.ERR.print(command.getUsageMessage(CommandLine.Help.Ansi.OFF));
            return CommandLine.ExitCode.USAGE;
        }
        Terminal.ERR.println(String.valueOf(mistake.getMessage()));
        if (mistake instanceof UnmatchedArgumentException unknown
                && !unknown.getSuggestions().isEmpty()) {
            Terminal.ERR.println("Did you mean " + String.join(" or ", unknown.getSuggestions()) + "?");
        }
        Terminal.ERR.println("See " + command.getCommandSpec().qualifiedName() + " --help.");
        return CommandLine.ExitCode.USAGE;
    }

    private static int failed(Exception failure) {
        if (!Cleanup.isSignalled() && !(failure instanceof Terminal.ClosedException)) {
            Terminal.ERR.println(explain(failure));
        }
        return CommandLine.ExitCode.SOFTWARE;
    }

    private static String explain(Throwable failure) {
        if (failure instanceof Failure
                || failure instanceof ConfigException
                || failure instanceof FleetException
                || failure instanceof StoreException
                || failure instanceof SimulationException
                || failure instanceof ApiException) {
            return String.valueOf(failure.getMessage());
        }
        if ((failure instanceof UncheckedIOException || failure instanceof ExecutionException)
                && failure.getCause() != null) {
            return explain(failure.getCause());
        }
        if (failure instanceof NoSuchFileException missing) {
            return missing.getFile() + ": no such file or folder";
        }
        if (failure instanceof AccessDeniedException denied) {
            return denied.getFile() + ": permission denied";
        }
        if (failure instanceof FileAlreadyExistsException taken) {
            return taken.getFile() + ": is a file, where a folder is needed";
        }
        if (failure instanceof IOException) {
            return Failure.messageOf(failure);
        }
        return "Heddle failed through a fault of its own:\n"
                + StringUtils.stringifyException(failure).strip();
    }
}
