package dev.heddle.yarn.queues;

import dev.heddle.yarn.config.ConfigException;
import dev.heddle.yarn.config.Location;
import dev.heddle.yarn.config.Problem;
import dev.heddle.yarn.config.Spelling;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Collects the problems of one compilation. A default that many queues read is reported once. */
final class Problems {
    /** Of each severity. */
    static final int MAX_REPORTED = 500;

    static final Comparator<Problem> REPORT_ORDER = Comparator.comparing(Problem::severity)
            .thenComparing(problem -> problem.location().file())
            .thenComparingInt(problem -> problem.location().line());

    private final Set<Problem> errors = new LinkedHashSet<>();
    private final Set<Problem> warnings = new LinkedHashSet<>();

    void error(Location location, String message) {
        add(Problem.error(location, message));
    }

    void warning(Location location, String message) {
        add(Problem.warning(location, message));
    }

    void add(Problem problem) {
        Set<Problem> same = problem.isError() ? errors : warnings;
        if (same.size() < MAX_REPORTED) {
            same.add(problem);
        } else if (same.size() == MAX_REPORTED && !same.contains(problem)) {
            String message = "there are more problems than these. Mend them and check again.";
            same.add(new Problem(
                    problem.severity(), Location.of(problem.location().file()), message));
        }
    }

    /** Whether a further warning would be dropped, and so is not worth working out. */
    boolean hasEnoughWarnings() {
        return warnings.size() > MAX_REPORTED;
    }

    /** Ends the compilation, for a mistake that leaves nothing more to read. */
    ConfigException fatal(Location location, String message) {
        error(location, message);
        return new ConfigException(inReportOrder());
    }

    List<Problem> warningsOrThrow() {
        if (!errors.isEmpty()) {
            throw new ConfigException(inReportOrder());
        }
        return inReportOrder();
    }

    private List<Problem> inReportOrder() {
        List<Problem> all = new ArrayList<>(errors);
        all.addAll(warnings);
        all.sort(REPORT_ORDER);
        return all;
    }

    /** The remedy for a word that is none of {@code known}. */
    static String choose(String word, Collection<String> known) {
        return Spelling.nearest(word, known)
                .map(meant -> "Did you mean " + meant + "?")
                .orElse("Use one of: " + String.join(", ", known) + ".");
    }
}
