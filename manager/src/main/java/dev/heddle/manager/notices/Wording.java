package dev.heddle.manager.notices;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import dev.heddle.api.Notice;
import dev.heddle.yarn.wire.Limits;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * A message as each kind of receiver reads it. In the chat formats, users' text goes only into fields that are shown as they are,
 * so a job's name cannot mention anyone or pose as a link.
 */
enum Wording {
    JSON,
    SLACK,
    LARK;

    /** Together these stay within Slack's 3,000 characters a section and 50 blocks, and Lark's 20 KB. */
    private static final int MAX_SHOWN = 10;

    private static final int MAX_CHARS = 500;

    /** The id stays the same when a message is sent again. */
    Map<String, Object> message(String id, List<Notice> notices, String console) {
        List<Notice> shown = notices.subList(0, Math.min(MAX_SHOWN, notices.size()));
        String heading = "Heddle: " + counted(notices);
        String rest = "And more: " + counted(notices.subList(shown.size(), notices.size()));
        List<Object> parts = new ArrayList<>();
        return switch (this) {
            case JSON ->
                Map.of(
                        "version",
                        1,
                        "id",
                        id,
                        "events",
                        notices.stream().map(notice -> event(notice, console)).toList());
            case SLACK -> {
                for (Notice notice : shown) {
                    parts.add(section(brief(notice)));
                    parts.add(Map.of(
                            "type",
                            "context",
                            "elements",
                            List.of(Map.of(
                                    "type",
                                    "mrkdwn",
                                    "text",
                                    "<%s|Open in Heddle>".formatted(console + notice.page())))));
                }
                if (shown.size() < notices.size()) {
                    parts.add(section(rest));
                }
                yield Map.of("text", heading, "blocks", parts);
            }
            case LARK -> {
                shown.forEach(notice -> parts.add(List.of(
                        Map.of("tag", "text", "text", brief(notice) + " "),
                        Map.of("tag", "a", "text", "Open in Heddle", "href", console + notice.page()))));
                if (shown.size() < notices.size()) {
                    parts.add(List.of(Map.of("tag", "text", "text", rest)));
                }
                yield Map.of(
                        "msg_type",
                        "post",
                        "content",
                        Map.of("post", Map.of("en_us", Map.of("title", heading, "content", parts))));
            }
        };
    }

    private static Map<String, Object> event(Notice notice, String console) {
        Map<String, Object> event = new TreeMap<>(Map.of(
                "event",
                notice.kind(),
                "atMillis",
                notice.atMillis(),
                "title",
                notice.title(),
                "cause",
                notice.cause(),
                "link",
                console + notice.page()));
        Optional.ofNullable(notice.user()).ifPresent(user -> event.put("user", user));
        Optional.ofNullable(notice.queue()).ifPresent(queue -> event.put("queue", queue));
        return event;
    }

    private static Map<String, Object> section(String text) {
        return Map.of("type", "section", "text", Map.of("type", "plain_text", "text", text, "emoji", false));
    }

    /** Both services read tags in some of their text, so the bracket that opens one is replaced by its look-alike. */
    private static String brief(Notice notice) {
        return Limits.abridged(notice.title() + "\n" + notice.cause(), MAX_CHARS)
                .replace('<', '\u2039')
                .replaceAll("[\\p{Cc}&&[^\\n]]", " ");
    }

    private static String counted(List<Notice> notices) {
        return notices.stream()
                .collect(groupingBy(Notice::kind, TreeMap::new, Collectors.counting()))
                .entrySet()
                .stream()
                .map(kind -> kind.getValue() + " " + kind.getKey())
                .collect(joining(", "));
    }
}
