package dev.heddle.agent.process;

import dev.heddle.agent.files.Account;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;

/**
 * The only way in which the agent runs a container, so that an implementation can switch user, enter a cgroup or start an
 * image. What it launches outlives the agent. Any thread may call it.
 */
public interface Launcher extends AutoCloseable {
    /** Runs a bash script in the folder that holds it, with no environment of the agent's. */
    ContainerProcess launch(String container, Account user, Path script) throws IOException;

    /** The process that an earlier agent launched, even if it has ended since; nothing if none was launched. */
    Optional<ContainerProcess> adopt(String container) throws IOException;

    /** Drops what {@link #adopt} needs, once the container's end is stored. */
    void forget(String container);

    /** Stops watching, and leaves every container running. */
    @Override
    void close();
}
