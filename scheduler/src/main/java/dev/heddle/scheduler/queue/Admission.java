package dev.heddle.scheduler.queue;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Which applications a queue takes, and how many of them run. Counts cover the queue's whole subtree, and an access
 * list also opens every queue below.
 *
 * @param open false for a stopped queue, which runs what it has and takes no more
 * @param maxApplications past this many, waiting and running, a submission is refused
 * @param maxRunning past this many, an application waits
 * @param maxRunningPerUser the same for each user, in a leaf
 * @param largestContainer in a leaf; {@link Amount.Absolute} parts
 * @param defaultPriority for an application that states none
 * @param defaultLifetime for an application that states none; null for no end
 */
public record Admission(
        Governed<Boolean> open,
        Governed<Access> submit,
        Access administer,
        Governed<Integer> maxApplications,
        Governed<Integer> maxRunning,
        Governed<Integer> maxRunningPerUser,
        Governed<Amount> largestContainer,
        int defaultPriority,
        @Nullable Duration defaultLifetime,
        @Nullable Duration maxLifetime) {
    public static final Governed<Integer> ANY_NUMBER = new Governed<>(Integer.MAX_VALUE, "");

    public static final Admission OPEN = new Admission(
            new Governed<>(true, ""),
            new Governed<>(Access.EVERYONE, ""),
            Access.EVERYONE,
            ANY_NUMBER,
            ANY_NUMBER,
            ANY_NUMBER,
            new Governed<>(Amount.UNLIMITED, ""),
            0,
            null,
            null);
}
