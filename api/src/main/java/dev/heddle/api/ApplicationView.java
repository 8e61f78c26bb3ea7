package dev.heddle.api;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One application.
 *
 * @param outcome what its master reported, or else what became of it; null until it ends
 * @param progress from 0 to 1, as its master reports it
 * @param diagnostics why it waits or how it ended; often empty
 * @param trackingUrl the master's own page as the master gave it, with or without a scheme; null if there is none
 */
public record ApplicationView(
        String id,
        String name,
        String type,
        String user,
        String queue,
        List<String> tags,
        State state,
        @Nullable Outcome outcome,
        double progress,
        long submittedAtMillis,
        @Nullable Long endedAtMillis,
        int containers,
        Size used,
        String diagnostics,
        @Nullable String trackingUrl) {

    /** One word for people: the outcome once there is one, since FINISHED alone hides a failure. */
    public String status() {
        return outcome == null ? state.name() : outcome.name();
    }

    /** Where an application is in its life. The names are YARN's. */
    public enum State {
        /** It has no registered master yet. */
        ACCEPTED,
        RUNNING,
        /** Its master unregistered, with whatever outcome. */
        FINISHED,
        FAILED,
        KILLED;

        public boolean hasEnded() {
            return this != ACCEPTED && this != RUNNING;
        }
    }

    /** Whether the work got done. */
    public enum Outcome {
        SUCCEEDED,
        FAILED,
        KILLED
    }
}
