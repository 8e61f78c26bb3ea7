package dev.heddle.sim.clusters;

import static java.util.Objects.requireNonNull;

import dev.heddle.sim.page.Html;
import dev.heddle.sim.replay.Outcome;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * What each way of sharing showed.
 *
 * @param policies by {@link Sharing#word}
 */
public record Shared(int clusters, int nodesEach, int jobs, Map<String, Result> policies) {
    /** {@code seconds} run from the first submission until the last job ended. */
    public record Result(
            Outcome.Spread jobSeconds, Outcome.Spread waitSeconds, long borrowedContainers, double seconds) {}

    /** The first row is the heading. */
    public List<List<String>> rows() {
        double fixed =
                requireNonNull(policies.get(Sharing.FIXED.word())).jobSeconds().mean();
        List<List<String>> rows = new ArrayList<>();
        rows.add(List.of(
                "%d clusters of %,d nodes".formatted(clusters, nodesEach),
                "Mean job",
                "Of fixed",
                "Median",
                "p95",
                "Mean wait",
                "Borrowed"));
        policies.forEach((name, result) -> rows.add(List.of(
                name,
                "%,.1f s".formatted(result.jobSeconds().mean()),
                "%.1f%%".formatted(fixed == 0 ? 100 : 100 * result.jobSeconds().mean() / fixed),
                "%,.1f s".formatted(result.jobSeconds().median()),
                "%,.1f s".formatted(result.jobSeconds().p95()),
                "%,.1f s".formatted(result.waitSeconds().mean()),
                "%,d".formatted(result.borrowedContainers()))));
        return rows;
    }

    public String page(String traceName) {
        return Html.page("Sharing " + traceName + " among clusters", Html.table(rows()));
    }
}
