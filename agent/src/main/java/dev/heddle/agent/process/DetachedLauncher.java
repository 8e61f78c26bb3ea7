package dev.heddle.agent.process;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.heddle.agent.cgroups.Cgroup;
import dev.heddle.agent.threads.Threads;
import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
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
 * Runs each container beneath a small shell of the agent's own account, called its keeper. The keeper writes a pid file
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
            doors=("${@:2:$1}") command=("${@:$1+2}")
            join() { for door in "${doors[@]}"; do echo $BASHPID >"$door" || return; done; }
            (
              echo "$$ $BASHPID" 2>&3 >"$HEDDLE_CONTAINER.pid" || exit
              %s
            )
            code=$?
            echo $code >"$HEDDLE_CONTAINER.exit"
            exit $code
            """;

    private static final String RUN = """
            join 2>&3 || exit
            (echo started >&3)
            exec setsid "${command[@]}" 3>&-
            """;

    /** Only the start is in the cgroup, where the container and its monitor then stay. */
    private static final String RUN_IMAGE = """
            (join && exec "${command[@]}" start "${HEDDLE_CONTAINER##*/}" 3>&-) 2>&3 || exit
            (echo started >&3)
            exec 3>&-
            code=$("${command[@]}" wait "${HEDDLE_CONTAINER##*/}")
            exit "${code:-154}"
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
    public ContainerProcess launch(String container, Start start) throws IOException {
        List<Path> doors = start.doors();
        List<String> line = new ArrayList<>(List.of(
                "setsid",
                "/bin/bash",
                "-c",
                KEEPER.formatted(start.inImage() ? RUN_IMAGE : RUN),
                "heddle-keeper",
                Integer.toString(doors.size())));
        doors.forEach(door -> line.add(door.toString()));
        line.addAll(start.command());
        ProcessBuilder builder = new ProcessBuilder(line)
                .directory(dir.toFile())
                .redirectInput(new File("/dev/null"))
                .redirectErrorStream(true);
        if (!start.inImage()) {
            // An engine needs the agent's environment itself.
            builder.environment().clear();
        }
        builder.environment().put(MARK, dir.resolve(container).toString());
        Process keeper = builder.start();
        try (BufferedReader said = keeper.inputReader(UTF_8)) {
            List<String> lines = new ArrayList<>();
            for (String next = said.readLine(); !"started".equals(next); next = said.readLine()) {
                if (next == null) {
                    throw new IOException("it did not start: " + String.join(" ", lines));
                }
                lines.add(next);
            }
        }
        Pids pids = pids(container).orElseThrow();
        Members members = members(container, pids, start.cgroup(), start.inImage());
        return new ProcessTree(
                members, keeper.onExit().thenApply(ended -> OptionalInt.of(ended.exitValue())), grace, killers);
    }

    @Override
    public Optional<ContainerProcess> adopt(String container, Optional<Cgroup> cgroup, boolean inImage)
            throws IOException {
        return pids(container).or(() -> searchFor(container)).map(pids -> {
            // Process ids are reused, so the keeper is known by its mark.
            Optional<ProcessTable.Row> keeper =
                    ProcessTable.row(pids.keeper()).filter(row -> row.wasStartedWith(mark(container)));
            CompletableFuture<OptionalInt> exit = new CompletableFuture<>();
            watch(container, keeper, exit);
            return new ProcessTree(
                    members(container, keeper.isPresent() ? pids : Pids.GONE, cgroup, inImage), exit, grace, killers);
        });
    }

    private record Pids(long keeper, long leader) {
        static final Pids GONE = new Pids(Members.NO_PROCESS, Members.NO_PROCESS);
    }

    private Optional<Pids> pids(String container) throws IOException {
        return read(container + ".pid", PID_FILE)
                .map(ids -> new Pids(Long.parseLong(ids.group(1)), Long.parseLong(ids.group(2))));
    }

    /** A cleaner of old files may have taken the pid file of a container that has run for months. */
    private Optional<Pids> searchFor(String container) {
        List<ProcessTable.Row> oldestFirst =
                ProcessTable.read()
                        .treesOf(row -> row.name().equals("bash") && row.wasStartedWith(mark(container)))
                        .stream()
                        .sorted(Comparator.comparingLong(ProcessTable.Row::startTick)
                                .thenComparingLong(ProcessTable.Row::pid))
                        .limit(2)
                        .toList();
        return oldestFirst.size() < 2
                ? Optional.empty()
                : Optional.of(
                        new Pids(oldestFirst.get(0).pid(), oldestFirst.get(1).pid()));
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

    private Members members(String container, Pids pids, Optional<Cgroup> cgroup, boolean inImage) {
        long since =
                ProcessTable.row(pids.keeper()).map(ProcessTable.Row::startTick).orElse(0L);
        return inImage && cgroup.isPresent()
                ? new Members.OfImage(cgroup.get())
                : new Members.OfSession(pids.keeper(), pids.leader(), since, mark(container), cgroup);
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
