package dev.heddle.scheduler.view;

import dev.heddle.scheduler.resource.Resources;
import java.util.List;

/**
 * What runs in one partition, and what waits there that more nodes would help. Sizes are as charged.
 *
 * @param waitingApplications how many have something in {@code waiting}
 */
public record Load(List<Waiting> waiting, int waitingApplications, List<Running> running) {
    public static final Load NONE = new Load(List.of(), 0, List.of());

    /**
     * Containers that are alike, and wait. Times are rounded down, by at most a fifth.
     *
     * @param ageMillis the mean age of the containers that their asks already run; with none, how long they have waited
     * @param stuckMillis how long their asks have had no grant
     * @param together whether they must all start at once, as a gang's do
     */
    public record Waiting(Resources size, long count, long ageMillis, long stuckMillis, boolean together) {}

    /** The sum of the containers of about one age, masters apart, on nodes that take work. */
    public record Running(Resources total, long ageMillis) {}
}
