package dev.heddle.scheduler.queue;

import java.util.List;
import java.util.Set;

/**
 * One step in choosing an application's queue. Rules are tried in order; an application that none places is refused.
 *
 * @param names the users, groups or application names to which the rule applies
 * @param target a queue's path, whose parts may be {@code %specified}, {@code %default}, {@code %user}, {@code
 *     %primary_group}, {@code %secondary_group} (the first for which such a queue exists) or {@code %application}. A
 *     dot in a user's or group's name becomes {@code _dot_}. A {@code %specified} rule is skipped for an application that
 *     names no queue, or names {@code default}.
 * @param create whether a missing queue is made, where its parent allows that
 * @param otherwise what happens when the target is not a leaf that exists or can be made
 */
public record PlacementRule(
        Subject subject, Set<String> names, Action action, String target, boolean create, Fallback otherwise) {
    public enum Subject {
        EVERYONE,
        USER,
        GROUP,
        PRIMARY_GROUP,
        APPLICATION
    }

    public enum Action {
        PLACE,
        REJECT,
        /** Makes the target the value of {@code %default}, which starts as {@code root.default}, and goes on. */
        SET_DEFAULT
    }

    public enum Fallback {
        NEXT_RULE,
        DEFAULT_QUEUE,
        REJECT
    }

    /** The queue that the application names, or else the default one. */
    public static final List<PlacementRule> AS_SPECIFIED =
            List.of(place("%specified", true, Fallback.REJECT), place("%default", true, Fallback.REJECT));

    public PlacementRule {
        names = Set.copyOf(names);
    }

    public static PlacementRule place(String target, boolean create, Fallback otherwise) {
        return new PlacementRule(Subject.EVERYONE, Set.of(), Action.PLACE, target, create, otherwise);
    }
}
