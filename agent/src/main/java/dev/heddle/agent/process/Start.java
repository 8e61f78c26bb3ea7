package dev.heddle.agent.process;

import dev.heddle.agent.cgroups.Cgroup;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/**
 * How a container's first process comes to be.
 *
 * @param command for an image, the engine, which already has a container of this one's name
 * @param doors of the cgroup that the command joins, if it joins one
 */
public record Start(List<String> command, List<Path> doors, Optional<Cgroup> cgroup, boolean inImage) {}
