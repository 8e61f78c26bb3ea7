package dev.heddle.cluster.view;

import dev.heddle.cluster.id.ApplicationKey;
import dev.heddle.cluster.model.ApplicationState;
import dev.heddle.cluster.model.Durable;
import dev.heddle.cluster.model.MasterAddress;
import dev.heddle.cluster.model.ResourceSeconds;
import dev.heddle.scheduler.reason.Reason;
import dev.heddle.scheduler.resource.Estimates;
import dev.heddle.scheduler.resource.Resources;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An application at one moment: what the writer publishes for readers.
 *
 * @param attempts oldest first; empty for an application that was refused a queue
 * @param master null unless one is registered
 * @param borrowed how many of its containers are on other clusters, whose books hold their sizes and use
 * @param reasons why it waits; up to a second old
 * @param estimates those by which its containers are charged
 */
public record ApplicationStatus(
        Durable.ApplicationRecord stored,
        ApplicationState state,
        List<Durable.AttemptRecord> attempts,
        @Nullable MasterAddress master,
        float progress,
        int containers,
        int borrowed,
        Resources granted,
        Resources waiting,
        ResourceSeconds usage,
        List<Reason> reasons,
        Estimates estimates) {
    /** All that is left of one that has ended. */
    public static ApplicationStatus ended(Durable.ApplicationRecord stored, List<Durable.AttemptRecord> attempts) {
        return new ApplicationStatus(
                stored,
                stored.state(),
                attempts,
                null,
                1,
                0,
                0,
                Resources.NONE,
                Resources.NONE,
                stored.usage(),
                List.of(),
                Estimates.NONE);
    }

    public ApplicationKey id() {
        return stored.submission().id();
    }

    /** Its owner. */
    public String user() {
        return stored.submission().user();
    }
}
