package dev.heddle.agent.process;

import dev.heddle.agent.cgroups.Cgroup;
import java.io.IOException;
import java.util.Optional;

/** The only way in which the agent runs a container. What it launches outlives the agent. Any thread may call it. */
public interface Launcher extends AutoCloseable {
    /** Starts it with no environment of the agent's. Only an image's engine gets that. */
    ContainerProcess launch(String container, Start start) throws IOException;

    /** The process that an earlier agent launched, even if it has ended since; nothing if none was launched. */
    Optional<ContainerProcess> adopt(String container, Optional<Cgroup> cgroup, boolean inImage) throws IOException;

    /** Drops what {@link #adopt} needs, once the container's end is stored. */
    void forget(String container);

    /** Stops watching, and leaves every container running. */
    @Override
    void close();
}
