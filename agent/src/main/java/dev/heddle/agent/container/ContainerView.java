package dev.heddle.agent.container;

import dev.heddle.agent.process.ContainerProcess;
import java.util.Optional;
import org.apache.hadoop.yarn.api.records.ContainerExitStatus;

/**
 * A container at one moment.
 *
 * @param ending present once it is over
 * @param process present while it has one
 */
public record ContainerView(
        Grant grant, ContainerState state, Optional<Ending> ending, Optional<ContainerProcess> process) {
    private static final Ending NOT_YET = new Ending(ContainerExitStatus.INVALID, "");

    /** As YARN reports it, which is with a status even while it is live. */
    public Ending reportedEnding() {
        return ending.orElse(NOT_YET);
    }
}
