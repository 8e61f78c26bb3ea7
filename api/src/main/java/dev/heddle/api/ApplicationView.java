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
 * @param launchedAtMillis when its first master was placed
 * @param label what its asks want of a node; empty for nodes with no label, and null for its queue's default
 * @param master the latest attempt's
 * @param rpcAddress the {@code host:port} that its master registered
 * @param asked what it still waits for
 * @param logUpload null where that is not known, as after a restart of the manager
 * @param origin who caused it, the first cause first
 * @param cluster its home, in a view over several; else null
 * @param placement why a router put it there; null in lists, and if none did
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
        @Nullable String trackingUrl,
        Verdict verdict,
        int priority,
        @Nullable Long launchedAtMillis,
        @Nullable Long deadlineMillis,
        @Nullable String label,
        @Nullable String masterLabel,
        boolean unmanaged,
        AttemptView.@Nullable Master master,
        @Nullable String rpcAddress,
        Size asked,
        Spent spent,
        @Nullable LogUpload logUpload,
        List<Cause> origin,
        @Nullable String cluster,
        @Nullable String placement) {

    /** As one of several clusters' applications. */
    public ApplicationView in(String home, @Nullable String reason) {
        return new ApplicationView(
                id,
                name,
                type,
                user,
                queue,
                tags,
                state,
                outcome,
                progress,
                submittedAtMillis,
                endedAtMillis,
                containers,
                used,
                diagnostics,
                trackingUrl,
                verdict,
                priority,
                launchedAtMillis,
                deadlineMillis,
                label,
                masterLabel,
                unmanaged,
                master,
                rpcAddress,
                asked,
                spent,
                logUpload,
                origin,
                home,
                reason);
    }

    /** One word for people: the outcome once there is one, since FINISHED alone hides a failure. */
    public String status() {
        return outcome == null ? state.name() : outcome.name();
    }

    /** What anybody may know of it, as in YARN: whose it is, its name, queue and tags, its state and its times. */
    public ApplicationView outline() {
        return new ApplicationView(
                id,
                name,
                type,
                user,
                queue,
                tags,
                state,
                outcome,
                0,
                submittedAtMillis,
                endedAtMillis,
                0,
                Size.NONE,
                "",
                null,
                verdict,
                priority,
                launchedAtMillis,
                null,
                label,
                masterLabel,
                unmanaged,
                null,
                null,
                Size.NONE,
                new Spent(0, 0, new Preempted(0, 0, 0, 0, 0, 0)),
                null,
                List.of(),
                cluster,
                placement);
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

    /** YARN's final status: the outcome in its master's own word, where it gave one. */
    public enum Verdict {
        UNDEFINED,
        SUCCEEDED,
        FAILED,
        KILLED,
        ENDED
    }

    /** Granted resources, summed over time. */
    public record Spent(long memoryMbSeconds, long coreSeconds, Preempted preempted) {}

    /** The containers that were taken away, their sizes, and the work that was lost with them. */
    public record Preempted(
            int containers, int masters, long memoryMb, long cores, long memoryMbSeconds, long coreSeconds) {}

    /**
     * How the upload of its logs is going.
     *
     * @param status one of YARN's words for that
     * @param failure why a node could not upload them; empty if none has failed
     */
    public record LogUpload(String status, String failure) {}

    /** One link in the chain of who caused an application. */
    public record Cause(Kind kind, String name) {
        public enum Kind {
            USER,
            SERVICE,
            TRACE,
            QUERY,
            CONTEXT,
            APPLICATION,
            CONTAINER
        }
    }
}
