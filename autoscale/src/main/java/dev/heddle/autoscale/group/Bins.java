package dev.heddle.autoscale.group;

import dev.heddle.scheduler.resource.Resources;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Packs containers onto empty nodes of one shape, the largest first. */
final class Bins {
    /** Nodes with the same room are handled together, so the cost does not grow with the number of containers. */
    private record Alike(Resources room, long nodes) {}

    private Bins() {}

    /** Every size must fit in the shape. */
    static int needed(Map<Resources, Long> counts, Resources shape) {
        List<Alike> open = new ArrayList<>();
        long nodes = 0;
        for (Resources size : counts.keySet().stream()
                .sorted(Comparator.comparingDouble((Resources each) -> -each.dominantShareOf(shape)))
                .toList()) {
            long left = counts.getOrDefault(size, 0L);
            List<Alike> after = new ArrayList<>();
            for (Alike alike : open) {
                left -= fill(alike, size, left, after);
            }
            long each = shape.holds(size);
            long more = (left + each - 1) / each;
            fill(new Alike(shape, more), size, left, after);
            nodes += more;
            open = after;
        }
        return (int) Math.min(nodes, Integer.MAX_VALUE / 2);
    }

    /** Returns how many it placed. */
    private static long fill(Alike alike, Resources size, long count, List<Alike> after) {
        long each = alike.room.holds(size);
        long filled = each == 0 ? 0 : Math.min(alike.nodes, count / each);
        long rest = each == 0 || filled == alike.nodes ? 0 : count - filled * each;
        long begun = rest > 0 ? 1 : 0;
        Stream.of(
                        new Alike(alike.room.less(size.times((double) each)), filled),
                        new Alike(alike.room.less(size.times((double) rest)), begun),
                        new Alike(alike.room, alike.nodes - filled - begun))
                .filter(part -> part.nodes > 0)
                .forEach(after::add);
        return filled * each + rest;
    }
}
