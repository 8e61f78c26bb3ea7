package dev.heddle.scheduler;

import dev.heddle.scheduler.reason.Reason;

/** What the scheduler has decided, for its caller to carry out. */
public sealed interface Decision {
    record Granted(Grant grant) implements Decision {}

    /** End the container, and release its grant. */
    record Preempt(Grant victim, String forQueue) implements Decision {}

    /** The application's gang cannot be granted, and holds nothing. */
    record GangFailed(Applicant applicant, Reason reason) implements Decision {}

    /** Something that operators should hear of. */
    record Alert(String code, String queue, String message) implements Decision {}
}
