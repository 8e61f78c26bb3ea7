package dev.heddle.acceptance.reference;

import static dev.heddle.acceptance.reference.Markdown.code;

import dev.heddle.yarn.config.Witness.Fact;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.apache.hadoop.conf.Configuration;

/** Every key that a daemon reads. */
final class SettingsPage {
    /** The page on the subject of the keys that hold each pattern. The first match counts. */
    private static final List<Map.Entry<String, String>> PAGES = List.of(
            Map.entry("^heddle\\.borrow\\.", "clusters"),
            Map.entry("^heddle\\.(clusters?|router)\\b|^yarn\\.router\\.", "clusters"),
            Map.entry("^heddle\\.fleet\\.", "fleet"),
            Map.entry("^heddle\\.history\\.", "history"),
            Map.entry("^heddle\\.notify\\.", "notifications"),
            Map.entry("^heddle\\.agent\\.shell\\.", "shell"),
            Map.entry("parallel-placement", "performance"),
            Map.entry("^heddle\\.scheduler\\.elastic", "scheduling"),
            Map.entry(
                    "^(heddle|yarn)\\.scheduler\\.|^yarn\\.(resource-types\\.|cluster\\.)|scheduler\\.class", "queues"),
            Map.entry("\\.logs\\.|log-?aggregation|app-log-dir|log-monitor|\\.log\\.", "logs"),
            Map.entry(
                    "^(hadoop\\.(http|ssl)|ssl|heddle\\.(http|limits)|ipc\\.maximum|yarn\\.(http|webapp))\\.|https|spnego",
                    "security"),
            Map.entry(
                    "^(docker|allowed|banned|min|heddle\\.agent)\\.|container-executor|numa|resource-plugins|runtime\\.linux|resource\\.((cpu|disk|memory|network)\\.|percentage)",
                    "isolation"),
            Map.entry("^(yarn\\.(nodemanager|resource-types)|mapreduce|ipc)\\b", "agent"),
            Map.entry("", "manager"));

    /** One queue's keys, and the system properties that Hadoop's defaults name as variables. */
    private static final Pattern NOT_LISTED =
            Pattern.compile("yarn\\.scheduler\\.capacity\\.root\\..*|user\\.(home|name)|yarn\\.log\\.dir");

    /** Their numbers would be those of the machine that made the page. */
    private static final Map<String, String> IN_WORDS =
            Map.of("heddle.limits.user.submissions-mb", "an eighth of the heap");

    private SettingsPage() {}

    static Markdown write(Census census) {
        Configuration hadoop = new Configuration(false);
        hadoop.addResource("core-default.xml");
        hadoop.addResource("yarn-default.xml");
        Map<String, List<String>> read = new TreeMap<>();
        Map<String, List<String>> honoured = new TreeMap<>();
        census.keys.forEach((name, key) -> {
            String title = code(general(name));
            if (NOT_LISTED.matcher(name).matches()) {
                return;
            } else if (key.method.isEmpty()) {
                honoured.putIfAbsent(general(name), List.of(title, page(name)));
            } else {
                read.putIfAbsent(
                        general(name),
                        List.of(
                                title,
                                value(key),
                                IN_WORDS.getOrDefault(name, usual(key, hadoop.getRaw(name))),
                                page(name)));
            }
        });
        return new Markdown()
                .add("# Settings")
                .add("""
                        Every key that the daemons read, with the page on its subject. They are in `yarn-site.xml` or Hadoop's other `*-site.xml` files, unless that page says otherwise.
                        `heddle check` names any key that is set and not honoured. [Each queue's settings](../queues.md) and [a fleet's values](../fleet.md#settings) are not listed here.

                        - `NAME` is a name of the site's choosing. `ID` is one of `yarn.resourcemanager.ha.rm-ids`, and `HOST` is that manager's `hostname.ID`.
                        - A default or a limit that follows another key is given for that key's default.
                        - An empty default may stand for a behaviour, which the page gives.""")
                .table(List.of("Key", "Value", "Default", "Page"), List.copyOf(read.values()))
                .add("## Other keys that are honoured")
                .add(
                        "These are read with the queue file, or by one of Hadoop's libraries, or are honoured only with the value that says what Heddle always does.")
                .table(List.of("Key", "Page"), List.copyOf(honoured.values()));
    }

    /** Without the names that {@code sites.txt} has chosen. */
    private static String general(String text) {
        return text.replaceAll("\\bsample\\b", "NAME").replaceAll("\\brm[12]\\b", "ID");
    }

    private static String value(Census.Key key) {
        String kind = switch (key.method) {
            case "text", "verbatim", "optionalText", "dataDir" -> "text";
            case "list", "seconds" -> key.method;
            case "flag" -> "true or false";
            case "integer", "longInteger" -> "whole number";
            case "decimal" -> "number";
            case "millis" -> "milliseconds";
            case "address" -> "host:port";
            default -> throw new AssertionError("Say here what kind of value Settings." + key.method + " reads");
        };
        Object least = key.facts.get(Fact.LEAST);
        Object most = key.facts.get(Fact.MOST);
        return kind
                + (least == null ? "" : ", from " + least)
                + (most == null ? "" : (least == null ? ", up" : "") + " to " + most);
    }

    private static String usual(Census.Key key, String hadoops) {
        Object own = key.facts.get(Fact.OWN_DEFAULT);
        if (own != null) {
            return code(String.valueOf(
                    own instanceof Duration time
                            ? (key.method.equals("millis") ? time.toMillis() : time.toSeconds())
                            : own));
        } else if (key.facts.containsKey(Fact.ABSENCE_COUNTS)) {
            return "see its page";
        }
        String text = hadoops != null ? hadoops : (String) key.facts.getOrDefault(Fact.FALLBACK, "");
        return code(general(text).strip().replaceAll("\\s+", " "));
    }

    private static String page(String name) {
        return PAGES.stream()
                .filter(page -> Pattern.compile(page.getKey()).matcher(name).find())
                .map(page -> "[%s](../%1$s.md)".formatted(page.getValue()))
                .findFirst()
                .orElseThrow();
    }
}
