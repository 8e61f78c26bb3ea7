package dev.heddle.sim.elastic;

import static java.util.Objects.requireNonNull;

import dev.heddle.sim.page.Html;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.function.ToDoubleFunction;

/**
 * The outcome of a {@link Contest}.
 *
 * @param policies {@code heddle}, {@code target-tracking} and {@code fixed}
 * @param byTarget target tracking at each target, in percent
 */
public record Standings(Map<String, Bill> policies, double floorNodeHours, SortedMap<Integer, Bill> byTarget) {
    static final String HEDDLE = "heddle";
    static final String TRACKING = "target-tracking";
    static final String FIXED = "fixed";

    /** The first row is the heading. */
    public List<List<String>> rows() {
        List<List<String>> rows = new ArrayList<>();
        rows.add(List.of("Policy", "Node-hours", "Mean job", "Wait, p95", "Killed", "Most nodes", "Started"));
        rows.add(row(HEDDLE, requireNonNull(policies.get(HEDDLE))));
        byTarget.forEach((percent, bill) -> rows.add(row("%s at %d%%".formatted(TRACKING, percent), bill)));
        rows.add(row(FIXED, requireNonNull(policies.get(FIXED))));
        rows.add(List.of("floor", "%,.1f".formatted(floorNodeHours), "", "", "", "", ""));
        return rows;
    }

    public String page(String traceName) {
        return Html.page(
                "Autoscaling on " + traceName,
                Html.table(rows())
                        + overTime("Nodes paid for", Bill.Moment::nodes)
                        + overTime("Load, in nodes filled", Bill.Moment::load)
                        + overTime("Mean wait, seconds", Bill.Moment::waitSeconds)
                        + overTime("Cost so far, node-hours", Bill.Moment::nodeHours)
                        + overTargets("Node-hours at each target", Bill::nodeHours)
                        + overTargets("Mean job time at each target, seconds", Bill::meanJobSeconds));
    }

    private String overTime(String title, ToDoubleFunction<Bill.Moment> value) {
        double seconds = policies.values().stream()
                .flatMap(bill -> bill.timeline().stream())
                .mapToDouble(Bill.Moment::seconds)
                .max()
                .orElse(0);
        return Html.chart(
                title,
                Math.max(1, seconds) / 3600,
                "hours",
                policies.entrySet().stream()
                        .map(each -> new Html.Line(
                                each.getKey(),
                                each.getValue().timeline().stream()
                                        .map(moment ->
                                                new Html.Point(moment.seconds() / 3600, value.applyAsDouble(moment)))
                                        .toList()))
                        .toList());
    }

    private String overTargets(String title, ToDoubleFunction<Bill> value) {
        double own = value.applyAsDouble(requireNonNull(policies.get(HEDDLE)));
        return Html.chart(
                title,
                100,
                "% CPU",
                List.of(
                        new Html.Line(
                                HEDDLE + ", which has no target",
                                List.of(new Html.Point(0, own), new Html.Point(100, own))),
                        new Html.Line(
                                TRACKING,
                                byTarget.entrySet().stream()
                                        .map(each ->
                                                new Html.Point(each.getKey(), value.applyAsDouble(each.getValue())))
                                        .toList())));
    }

    private static List<String> row(String name, Bill bill) {
        return List.of(
                name,
                "%,.1f".formatted(bill.nodeHours()),
                "%,.1f s".formatted(bill.meanJobSeconds()),
                "%,.1f s".formatted(bill.waitP95Seconds()),
                "%,d".formatted(bill.killedContainers()),
                "%,d".formatted(bill.peakNodes()),
                "%,d".formatted(bill.machinesStarted()));
    }
}
