package dev.heddle.agent.process;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.heddle.agent.files.Account;
import dev.heddle.agent.threads.Threads;
import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs each container under the agent's own account, beneath a small shell called its keeper. The keeper writes a pid file
 * and an exit file, from which any later agent can learn what became of the container.
 */
public final class DetachedLauncher implements Launcher {
    private static final Logger LOG = LoggerFactory.getLogger(DetachedLauncher.class);
    private static final Duration ADOPTED_POLL = Duration.ofMillis(200);
    private static final Pattern PID_FILE = Pattern.compile("(\\d{1,9}) (\\d{1,9})\n");
    private static final Pattern EXIT_FILE = Pattern.compile("(\\d{1,3})\n");

    /** Inherited by all of a container's processes, so that those that left its session can be found. */
    private static final String MARK = "HEDDLE_CONTAINER";

    /**
     * The keeper and the container each lead a session, so that neither Ctrl-C at the agent nor the container's own
     * {@code kill 0} reaches the keeper. The agent may be gone at any moment, so the one word to it comes from a
     * subshell, which alone suffers the SIGPIPE.
     */
    private static final String KEEPER = """
            exec 3>&1 >/dev/null 2>&1
            (
              echo "$$ $BASHPID" 2>&3 >"$HEDDLE_CONTAINER.pid" || exit
              (echo started >&3)
              exec setsid /bin/bash "$1" 3>&-
            )
            code=$?
            echo $code >"$HEDDLE_CONTAINER.exit"
            exit $code
            """;

    private final Path dir;
    private final Duration grace;
    private final ExecutorService killers = Threads.onDemand("kill");
    private final Threads.Timer poller = new Threads.Timer("adopted", 1);

    /**
     * Creates a launcher.
     *
     * @param dir for the pid and exit files
     * @param grace between SIGTERM and SIGKILL
     */
    public DetachedLauncher(Path dir, Duration grace) {
        this.dir = dir;
        this.grace = grace;
    }

    @Override
    public ContainerProcess launch(String container, Account user, Path script) throws IOException {
        ProcessBuilder builder = new ProcessBuilder(
                        "setsid", "/bin/bash", "-c", KEEPER, "heddle-keeper", script.toString())
                .directory(script.resolveSibling("").toFile())
                .redirectInput(new File("/dev/null"))
                .redirectErrorStream(true);
        builder.environment().clear();
        builder.environment().put(MARK, dir.resolve(container).toString());
        Process keeper = builder.start();
        try (BufferedReader said = keeper.inputReader(UTF_8)) {
            String line = said.readLine();
            if (!"started".equals(line)) {
                throw new IOException("its shell did not start: " + line);
            }
        }
        MatchResult pids = read(container + ".pid", PID_FILE).orElseThrow();
        return tree(container, pids, true, keeper.onExit().thenApply(ended -> OptionalInt.of(ended.exitValue())));
    }

    @Override
    public Optional<ContainerProcess> adopt(String container) throws IOException {
        return read(container + ".pid", PID_FILE).map(pids -> {
            // Process ids are reused, so the keeper is known by its mark.
            Optional<ProcessTable.Row> keeper =
                    ProcessTable.row(Long.parseLong(pids.group(1))).filter(row -> row.wasStartedWith(mark(container)));
            CompletableFuture<OptionalInt> exit = new CompletableFuture<>();
            watch(container, keeper, exit);
            return tree(container, pids, keeper.isPresent(), exit);
        });
    }

    /** Only a parent can wait for a process, so an adopted keeper is polled. */
    private void watch(String container, Optional<ProcessTable.Row> keeper, CompletableFuture<OptionalInt> exit) {
        if (keeper.filter(ProcessTable.Row::isAlive).isPresent()) {
            poller.after(ADOPTED_POLL, () -> watch(container, keeper, exit));
            return;
        }
        try {
            exit.complete(read(container + ".exit", EXIT_FILE).stream()
                    .mapToInt(code -> Integer.parseInt(code.group(1)))
                    .findAny());
        } catch (IOException e) {
            LOG.warn("Cannot read the exit code of {}: {}", container, e.toString());
            exit.complete(OptionalInt.empty());
        }
    }

    private ContainerProcess tree(
            String container, MatchResult pids, boolean idsAreLive, CompletableFuture<OptionalInt> exit) {
        long keeper = idsAreLive ? Long.parseLong(pids.group(1)) : ProcessTree.NO_PROCESS;
        long leader = idsAreLive ? Long.parseLong(pids.group(2)) : ProcessTree.NO_PROCESS;
        long since = ProcessTable.row(keeper).map(ProcessTable.Row::startTick).orElse(0L);
        return new ProcessTree(new ProcessTree.Identity(keeper, leader, since, mark(container)), exit, grace, killers);
    }

    private String mark(String container) {
        return MARK + "=" + dir.resolve(container);
    }

    /** Nothing if the file is missing, or was cut short by a full disk. */
    private Optional<MatchResult> read(String name, Pattern format) throws IOException {
        try {
            Matcher content = format.matcher(Files.readString(dir.resolve(name)));
            return content.matches() ? Optional.of(content) : Optional.empty();
        } catch (NoSuchFileException e) {
            return Optional.empty();
        }
    }

    @Override
    public void forget(String container) {
        for (String suffix : List.of(".exit", ".pid")) {
            try {
                Files.deleteIfExists(dir.resolve(container + suffix));
            } catch (IOException e) {
                LOG.warn("Cannot delete {}: {}", dir.resolve(container + suffix), e.toString());
            }
        }
    }

    @Override
    public void close() {
        poller.close();
        killers.shutdown();
    }
}
