package dev.heddle.yarn.config;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/**
 * Runs the daemons' configuration readers without the daemons. A reader stops at its first bad value, so the value is
 * set aside and the reader is run again, until every bad value has been seen.
 */
public final class Rehearsal {
    private static final int MAX_RUNS = 100;

    private final Set<Problem> problems = new LinkedHashSet<>();
    private Settings settings;

    private Rehearsal(Settings settings) {
        this.settings = settings;
    }

    /** Every value that a reader refuses, and then every key that none of them reads. */
    public static List<Problem> problems(Settings settings, List<Consumer<Settings>> readers) {
        Rehearsal rehearsal = new Rehearsal(settings);
        boolean allRead = true;
        for (Consumer<Settings> reader : readers) {
            allRead &= rehearsal.readsToTheEnd(reader);
        }
        List<Problem> all = new ArrayList<>(rehearsal.problems);
        all.addAll(allRead ? IgnoredKeys.in(rehearsal.settings) : IgnoredKeys.misspeltIn(rehearsal.settings));
        return all;
    }

    private boolean readsToTheEnd(Consumer<Settings> reader) {
        for (int run = 0; run < MAX_RUNS; run++) {
            try {
                reader.accept(settings);
                return true;
            } catch (ConfigException refusal) {
                problems.addAll(refusal.problems());
                Optional<Settings> rest = settings.without(refusal.problems().stream()
                        .filter(Problem::isError)
                        .map(Problem::location)
                        .collect(Collectors.toSet()));
                if (rest.isEmpty()) {
                    return false;
                }
                settings = rest.get();
            }
        }
        return false;
    }
}
