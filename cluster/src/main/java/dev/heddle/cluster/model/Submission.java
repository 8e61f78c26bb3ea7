package dev.heddle.cluster.model;

import dev.heddle.cluster.id.ApplicationKey;
import dev.heddle.scheduler.ask.AskRow;
import dev.heddle.scheduler.queue.Access;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a user submits, less the master's launch context, which the core never looks at and the manager keeps.
 *
 * @param queue as the user named it; empty for none
 * @param priority null for the queue's default
 * @param tags see {@link Tags} for those that mean something to Heddle
 * @param master the rows of the master's ask, exactly one of them the total; empty for an unmanaged master
 * @param partition for asks that name none; null for the queue's default
 * @param maxAttempts zero or less for the cluster's default
 * @param failureWindow older failures do not count against the limit; null for all to count
 * @param lifetime null for the queue's default
 * @param modifiers who may kill or change it, beside its owner and administrators
 */
public record Submission(
        ApplicationKey id,
        String user,
        String name,
        String type,
        String queue,
        @Nullable Integer priority,
        List<String> tags,
        List<AskRow> master,
        @Nullable String partition,
        int maxAttempts,
        @Nullable Duration failureWindow,
        boolean keepContainers,
        @Nullable Duration lifetime,
        Access modifiers,
        Origin origin) {
    public Submission {
        tags = List.copyOf(tags);
        master = List.copyOf(master);
    }

    /** With an unmanaged master, and every default. */
    public static Submission unmanaged(ApplicationKey id, String user, String queue) {
        return new Submission(
                id,
                user,
                "",
                "",
                queue,
                null,
                List.of(),
                List.of(),
                null,
                1,
                null,
                false,
                null,
                Access.NOBODY,
                Origin.UNKNOWN);
    }

    public boolean unmanaged() {
        return master.isEmpty();
    }

    public Submission from(Origin found) {
        return new Submission(
                id,
                user,
                name,
                type,
                queue,
                priority,
                tags,
                master,
                partition,
                maxAttempts,
                failureWindow,
                keepContainers,
                lifetime,
                modifiers,
                found);
    }
}
