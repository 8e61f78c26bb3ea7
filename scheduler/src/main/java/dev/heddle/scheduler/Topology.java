package dev.heddle.scheduler;

import dev.heddle.scheduler.ask.Constraint;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Which open machines each host and rack has, and which tagged containers run there. */
final class Topology {
    private final Map<String, Set<Machine>> machines = new HashMap<>();
    private final Map<PlacedTag, Map<String, Integer>> tagsByApplication = new HashMap<>();

    /** The place is a rack's name, or else the machine itself: one host can have several. */
    private record PlacedTag(
            @Nullable String rack, @Nullable Machine machine, String tag) {}

    Set<Machine> in(String place) {
        return machines.getOrDefault(place, Set.of());
    }

    boolean isEmpty() {
        return machines.isEmpty();
    }

    void add(Machine machine) {
        for (String place : List.of(machine.host, machine.rack)) {
            machines.computeIfAbsent(place, name -> new LinkedHashSet<>()).add(machine);
        }
    }

    void remove(Machine machine) {
        for (String place : List.of(machine.host, machine.rack)) {
            machines.computeIfPresent(place, (name, there) -> there.remove(machine) && there.isEmpty() ? null : there);
        }
    }

    void countTags(Grant grant, int change) {
        for (int i = 0; i < grant.tags.size(); i++) {
            count(new PlacedTag(null, grant.machine, grant.tags.get(i)), grant, change);
            count(new PlacedTag(grant.machine.rack, null, grant.tags.get(i)), grant, change);
        }
    }

    boolean satisfies(Constraint constraint, Machine machine, Applicant asker) {
        return constraint.allows(machine.attributes, cardinality -> isWithin(cardinality, machine, asker));
    }

    private boolean isWithin(Constraint.Cardinality cardinality, Machine machine, Applicant asker) {
        return cardinality.tags().stream()
                .map(tag -> cardinality.perRack()
                        ? new PlacedTag(machine.rack, null, tag)
                        : new PlacedTag(null, machine, tag))
                .mapToInt(tag -> tagged(tag, cardinality.application(), asker))
                .allMatch(count -> count >= cardinality.min() && count <= cardinality.max());
    }

    private int tagged(PlacedTag tag, String whose, Applicant asker) {
        Map<String, Integer> counts = tagsByApplication.getOrDefault(tag, Map.of());
        return switch (whose) {
            case Constraint.Cardinality.SELF -> counts.getOrDefault(asker.id, 0);
            case Constraint.Cardinality.OTHERS ->
                tagged(tag, Constraint.Cardinality.EVERYONE, asker) - counts.getOrDefault(asker.id, 0);
            case Constraint.Cardinality.EVERYONE ->
                counts.values().stream().mapToInt(Integer::intValue).sum();
            default -> counts.getOrDefault(whose, 0);
        };
    }

    private void count(PlacedTag tag, Grant grant, int change) {
        Map<String, Integer> counts = tagsByApplication.computeIfAbsent(tag, key -> new HashMap<>());
        counts.merge(grant.applicant().id, change, (before, more) -> before + more == 0 ? null : before + more);
        if (counts.isEmpty()) {
            tagsByApplication.remove(tag);
        }
    }
}
