package dev.heddle.sim.replay;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/** Outcomes side by side, as rows of text for a terminal or a page. */
public record Comparison(List<Outcome> outcomes) {
    /** The first row is the heading. */
    public List<List<String>> totals() {
        return List.of(
                row("", Outcome::setup),
                row("Nodes", outcome -> "%,d".formatted(outcome.nodes())),
                row("Jobs", outcome -> "%,d in %,.0f s".formatted(outcome.jobs().count(), outcome.seconds())),
                row(
                        "Wait: mean, median, p95, most",
                        outcome -> seconds(outcome.jobs().waitSeconds())),
                row("Job time: the same", outcome -> seconds(outcome.jobs().jobSeconds())),
                row("Used: memory, cores", outcome -> percents(outcome.used())),
                row("Idle while work waits", outcome -> percents(outcome.stranded())),
                row("Lowest fair share", outcome -> percent(outcome.lowestFairShare())),
                row(
                        "Containers preempted",
                        outcome -> "%,d".formatted(outcome.jobs().preempted())));
    }

    /** The first row is the heading. */
    public List<List<String>> queues() {
        List<List<String>> rows = new ArrayList<>();
        rows.add(List.of("Queue", "Setup", "Jobs", "Wait: mean, median, p95, most", "Fair share", "Preempted"));
        for (Outcome outcome : outcomes) {
            outcome.queues()
                    .forEach(queue -> rows.add(List.of(
                            queue.path(),
                            outcome.setup(),
                            "%,d".formatted(queue.jobs().count()),
                            seconds(queue.jobs().waitSeconds()),
                            percent(queue.fairShare()),
                            "%,d".formatted(queue.jobs().preempted()))));
        }
        rows.subList(1, rows.size()).sort(Comparator.comparing(row -> row.get(0)));
        return rows;
    }

    private List<String> row(String name, Function<Outcome, String> cell) {
        return Stream.concat(Stream.of(name), outcomes.stream().map(cell)).toList();
    }

    private static String seconds(Outcome.Spread spread) {
        return "%.1f / %.1f / %.1f / %.1f s".formatted(spread.mean(), spread.median(), spread.p95(), spread.max());
    }

    private static String percents(Outcome.Shares shares) {
        return percent(shares.memory()) + " / " + percent(shares.cores());
    }

    private static String percent(double share) {
        return "%.1f%%".formatted(100 * share);
    }
}
