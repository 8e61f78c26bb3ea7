package dev.heddle.agent.process;

import dev.heddle.agent.cgroups.Cgroup;
import java.util.List;
import java.util.Optional;

/**
 * How a container's first process comes to be.
 *
 * @param command for an image, the engine, which already has a container of this one's name
 */
public record Start(List<String> command, Optional<Cgroup> cgroup, boolean inImage) {}
