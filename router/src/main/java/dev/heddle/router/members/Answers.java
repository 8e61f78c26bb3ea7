package dev.heddle.router.members;

import static java.util.stream.Collectors.joining;

import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * What all the members said to one question, each map in the site's order of them.
 *
 * @param refused those that answered with an error
 */
public record Answers<R>(Map<Member, R> given, Map<Member, Throwable> refused, Map<Member, Absent> silent) {
    /** For a reader: which members the answer lacks, and why. Empty if it is whole. */
    public Optional<String> missing() {
        return Optional.of(Stream.concat(
                                silent.values().stream().map(Absent::getMessage),
                                refused.entrySet().stream()
                                        .map(each -> "Cluster %s refused: %s"
                                                .formatted(each.getKey().name(), firstLineOf(each.getValue()))))
                        .collect(joining(" ")))
                .filter(text -> !text.isEmpty());
    }

    /** What a member threw has the far side's stack in the rest of its message. */
    public static String firstLineOf(Throwable failure) {
        return String.valueOf(failure.getMessage()).lines().findFirst().orElse("");
    }
}
