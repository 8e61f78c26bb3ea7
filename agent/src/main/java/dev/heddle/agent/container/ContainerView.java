package dev.heddle.agent.container;

import dev.heddle.agent.process.ContainerProcess;
import java.util.Optional;

/**
 * A container at one moment.
 *
 * @param ending present once it is over
 * @param process present while it has one
 */
public record ContainerView(
        Grant grant, ContainerState state, Optional<Ending> ending, Optional<ContainerProcess> process) {}
