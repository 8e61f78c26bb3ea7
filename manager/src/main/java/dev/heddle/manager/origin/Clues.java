package dev.heddle.manager.origin;

import dev.heddle.cluster.id.ApplicationKey;
import dev.heddle.cluster.id.ContainerKey;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** Recognises ids in the text that engines leave behind: caller contexts, HDFS client names and tags. */
final class Clues {
    private static final Pattern CONTAINER =
            Pattern.compile("container_(?:e\\d{1,7}_)?\\d{1,18}_\\d{1,9}_\\d{1,9}_\\d{1,12}");

    /** YARN's, MapReduce's and Tez's ids all begin with the two numbers of their application. */
    private static final Pattern APPLICATION = Pattern.compile(
            "(?:application|attempt|job|task|dag|vertex|container(?:_e\\d{1,7})?)_(\\d{10,18})_(\\d{1,9})(?!\\d)");

    private static final Pattern TRACEPARENT =
            Pattern.compile("(?i)\\b(?!ff)[0-9a-f]{2}-(?!0{32})([0-9a-f]{32})-[0-9a-f]{16}-[0-9a-f]{2}\\b");

    /** Hive names a query by a user, the time and a UUID, and tags its jobs with that. */
    private static final Pattern HIVE_QUERY =
            Pattern.compile("(?i)[a-z0-9.-]{1,64}_\\d{14}_[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}");

    private Clues() {}

    static Optional<ContainerKey> container(String text) {
        return first(CONTAINER, text).flatMap(match -> ContainerKey.parse(match.group()));
    }

    static Optional<ApplicationKey> application(String text) {
        return first(APPLICATION, text)
                .map(match -> new ApplicationKey(Long.parseLong(match.group(1)), Integer.parseInt(match.group(2))));
    }

    /** The trace id of a W3C {@code traceparent}. */
    static Optional<String> trace(String text) {
        return first(TRACEPARENT, text).map(match -> match.group(1).toLowerCase(Locale.ROOT));
    }

    static Optional<String> hiveQuery(String text) {
        return first(HIVE_QUERY, text).map(MatchResult::group);
    }

    private static Optional<MatchResult> first(Pattern pattern, String text) {
        return pattern.matcher(text).results().findFirst();
    }
}
