package dev.heddle.scheduler;

import dev.heddle.scheduler.ask.Constraint;
import dev.heddle.scheduler.resource.Resources;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The kinds of GPU container that a partition has granted lately, which is its best guess at those to come. */
final class GpuDemand {
    private static final int MAX_KINDS = 512;

    /** After this many grants all counts are halved, so that the guess follows the work. */
    private static final int HALF_LIFE = 20_000;

    /** A new guess means valuing every machine anew, so one stands for a quarter more grants, up to this many. */
    private static final int MAX_GRANTS_PER_GUESS = 200;

    private final Map<Kind, Double> counts = new LinkedHashMap<>();
    private long grants;
    private long nextGuessAt;
    private Guess guess = new Guess(Map.of());

    private record Kind(Resources size, @Nullable Constraint constraint) {}

    /** How often a size occurs, of the containers that some machine could serve. */
    record Want(Resources size, double weight) {}

    /** The counts at one moment. */
    static final class Guess {
        private final Map<Kind, Double> counts;
        private final Map<Map<String, String>, List<Want>> byAttributes = new HashMap<>();
        private final Map<List<Want>, List<Want>> distinct = new HashMap<>();

        private Guess(Map<Kind, Double> counts) {
            this.counts = counts;
        }

        boolean isEmpty() {
            return counts.isEmpty();
        }

        /** Machines that could serve the same containers get the very same list. */
        List<Want> wantsOf(Map<String, String> attributes) {
            return byAttributes.computeIfAbsent(
                    attributes, given -> distinct.computeIfAbsent(gather(given), wants -> wants));
        }

        private List<Want> gather(Map<String, String> attributes) {
            Map<Resources, Double> bySize = new LinkedHashMap<>();
            counts.forEach((kind, count) -> {
                if (kind.constraint == null || kind.constraint.allows(attributes, tagged -> true)) {
                    bySize.merge(kind.size, count, Double::sum);
                }
            });
            return bySize.entrySet().stream()
                    .map(entry -> new Want(entry.getKey(), entry.getValue()))
                    .toList();
        }
    }

    Guess guess() {
        return guess;
    }

    void granted(Resources size, @Nullable Constraint constraint) {
        Kind kind = new Kind(size, constraint);
        if (counts.size() == MAX_KINDS && !counts.containsKey(kind)) {
            counts.remove(Collections.min(counts.entrySet(), Map.Entry.comparingByValue())
                    .getKey());
        }
        counts.merge(kind, 1.0, Double::sum);
        if (++grants % HALF_LIFE == 0) {
            counts.replaceAll((each, count) -> count / 2);
        }
        if (grants >= nextGuessAt) {
            nextGuessAt = grants + Math.min(MAX_GRANTS_PER_GUESS, 1 + grants / 4);
            guess = new Guess(new LinkedHashMap<>(counts));
        }
    }
}
