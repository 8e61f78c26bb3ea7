package dev.heddle.autoscale.group;

import java.util.Comparator;
import java.util.List;

/**
 * What to do to a group now.
 *
 * @param recall machines whose drain is cancelled
 * @param add how many to buy
 * @param retire machines to drain
 * @param size how many then serve or are on their way
 */
public record Steps(List<String> recall, int add, List<String> retire, int size, String reason) {
    /** As {@link Goal#atMost}: not even a lowered maximum drains anything. */
    static final int KEEP_ALL = -1;

    private static final Comparator<Member> CHEAPEST_FIRST =
            Comparator.comparingDouble(Member::cost).thenComparing(Member::id);

    public static Steps toward(Goal goal, Bounds bounds, List<Member> members) {
        int serving = Member.count(members, Member.State.SERVING);
        int size = serving + Member.count(members, Member.State.STARTING);
        int least = bounds.clamp(goal.atLeast());
        int useful = Math.max(least, bounds.clamp(goal.useful()));
        List<String> recall = first(useful - size, members, Member.State.RETIRING, CHEAPEST_FIRST.reversed());
        if (size < least || !recall.isEmpty()) {
            int grown = Math.max(least, size + recall.size());
            return new Steps(
                    recall,
                    grown - size - recall.size(),
                    List.of(),
                    grown,
                    reason(goal, grown > least ? grown : goal.atLeast(), bounds));
        }
        // Machines that are on their way may never come, so they make no other surplus.
        int surplus = goal.atMost() == KEEP_ALL ? 0 : serving - Math.max(least, bounds.clamp(goal.atMost()));
        List<String> retire = first(surplus, members, Member.State.SERVING, CHEAPEST_FIRST);
        return new Steps(
                List.of(),
                0,
                retire,
                size - retire.size(),
                surplus > 0 ? reason(goal, goal.atMost(), bounds) : goal.reason());
    }

    public boolean isEmpty() {
        return recall.isEmpty() && add == 0 && retire.isEmpty();
    }

    private static List<String> first(int count, List<Member> members, Member.State state, Comparator<Member> order) {
        return count <= 0
                ? List.of()
                : members.stream()
                        .filter(member -> member.state() == state)
                        .sorted(order)
                        .limit(count)
                        .map(Member::id)
                        .toList();
    }

    private static String reason(Goal goal, int wanted, Bounds bounds) {
        if (wanted < bounds.min()) {
            return "%s The minimum is %d.".formatted(goal.reason(), bounds.min());
        }
        return wanted > bounds.max() ? "%s The maximum is %d.".formatted(goal.reason(), bounds.max()) : goal.reason();
    }
}
