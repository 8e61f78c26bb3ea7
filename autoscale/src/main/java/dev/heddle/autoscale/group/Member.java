package dev.heddle.autoscale.group;

import java.util.List;

/**
 * One machine of a group.
 *
 * @param cost of draining it, beside the others: the cheapest go first, and the dearest are recalled first
 */
public record Member(String id, State state, double cost) {
    public enum State {
        /** Asked for, and not ready yet. */
        STARTING,
        SERVING,
        /** Draining because the group was too large, so it can be recalled. */
        RETIRING,
        /** Going whatever happens, or broken. It counts for nothing. */
        LEAVING
    }

    public static int count(List<Member> members, State state) {
        return (int) members.stream().filter(member -> member.state == state).count();
    }
}
