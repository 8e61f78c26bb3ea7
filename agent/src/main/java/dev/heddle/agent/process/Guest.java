package dev.heddle.agent.process;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/**
 * A process that joins a running container, in a session of its own. Unlike the container, it is the agent's child, and
 * nothing that it starts outlives it.
 *
 * @param leader without a terminal, its streams are the guest's, with the error stream among the output
 */
public record Guest(Process leader, ContainerProcess tree) {
    private static final String STARTED = "started\n";

    /**
     * The first terminal that a session's leader opens becomes its controlling one. That is why the agent, which may lead a
     * session too, leaves the opening to this script.
     */
    private static final String ENTER = """
            terminal=$1 doors=("${@:3:$2}") command=("${@:$2+3}")
            for door in "${doors[@]}"; do echo $$ >"$door" || exit; done
            exec 3>&1
            [[ -z $terminal ]] || exec <>"$terminal" >&0 2>&0 || exit
            echo started >&3
            exec "${command[@]}" 3>&-
            """;

    /** The mark is a {@code NAME=value} by which the container knows its processes. An image has none. */
    static Process spawn(Start start, Optional<Path> terminal, Optional<String> mark) throws IOException {
        // An agent started in the background ignores SIGINT, and its children would too, whatever was typed.
        List<String> line = new ArrayList<>(List.of("setsid", "env", "--default-signal"));
        mark.ifPresent(line::add);
        line.addAll(List.of(
                "/bin/bash",
                "-c",
                ENTER,
                "heddle-guest",
                terminal.map(Path::toString).orElse("")));
        line.add(Integer.toString(start.doors().size()));
        start.doors().forEach(door -> line.add(door.toString()));
        line.addAll(start.command());
        ProcessBuilder builder =
                new ProcessBuilder(line).directory(new File("/")).redirectErrorStream(true);
        if (!start.inImage()) {
            builder.environment().clear();
        }
        Process leader = builder.start();
        String said = new String(leader.getInputStream().readNBytes(STARTED.length()), UTF_8);
        if (!said.equals(STARTED)) {
            leader.getOutputStream().close();
            String rest = leader.inputReader(UTF_8).readLine();
            leader.destroyForcibly();
            throw new IOException(said + Objects.requireNonNullElse(rest, ""));
        }
        return leader;
    }
}
