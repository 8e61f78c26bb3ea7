package dev.heddle.console.stock;

import dev.heddle.api.Size;
import dev.heddle.console.request.Body;
import dev.heddle.console.request.Doorman;
import dev.heddle.console.request.Parameters;
import io.javalin.http.Context;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/**
 * Amounts of resources, between Heddle's form and stock's.
 *
 * @param units of each resource type, by its name
 */
record Amounts(Map<String, String> units) {
    private static final String MEMORY = "memory-mb";
    private static final String CORES = "vcores";

    static Amounts forRequest(Context request) {
        return new Amounts(Doorman.cluster(request).software().units());
    }

    Doc of(Size size) {
        return Doc.of("memory", size.memoryMb())
                .with("vCores", cores(size))
                .with(
                        "resourceInformations",
                        Doc.of(
                                "resourceInformation",
                                byType(size).entrySet().stream()
                                        .map(type -> Doc.of("maximumAllocation", Long.MAX_VALUE)
                                                .with("minimumAllocation", 0)
                                                .with("name", type.getKey())
                                                .with("resourceType", "COUNTABLE")
                                                .with("units", units.getOrDefault(type.getKey(), ""))
                                                .with("value", type.getValue()))
                                        .toList()));
    }

    static Size read(Body resource) {
        Parameters values = resource.values();
        Map<String, Long> others = new TreeMap<>();
        resource.at("resourceInformations").list("resourceInformation").stream()
                .map(Body::values)
                .forEach(type -> others.put(
                        type.required("name"),
                        type.number("value", 0, Long.MAX_VALUE).orElse(0L)));
        others.keySet().removeAll(Set.of(MEMORY, CORES));
        return new Size(
                values.number("memory", 0, Integer.MAX_VALUE).orElse(0L),
                values.number("vCores", 0, Integer.MAX_VALUE).orElse(0L),
                others);
    }

    static Map<String, Long> byType(Size size) {
        Map<String, Long> amounts = new LinkedHashMap<>();
        amounts.put(MEMORY, size.memoryMb());
        amounts.put(CORES, cores(size));
        amounts.putAll(size.others());
        return amounts;
    }

    static Doc seconds(long memoryMb, long cores) {
        return Doc.entries(byType(new Size(memoryMb, cores, Map.of())));
    }

    static long cores(Size size) {
        return (long) Math.ceil(size.cores());
    }

    /** By memory, as stock's default calculator has it. */
    static float percent(Size part, Size whole) {
        return percent((double) part.memoryMb(), (double) whole.memoryMb());
    }

    static float percent(double part, double whole) {
        return whole == 0 ? 0 : (float) (100 * part / whole);
    }

    /** What stock calls a queue's capacity: its guarantee, or where it has none its share of a busy cluster. */
    static Size entitlement(Size guarantee, Size steadyShare) {
        return guarantee.isNone() ? steadyShare : guarantee;
    }
}
