package dev.heddle.acceptance.reference;

import static dev.heddle.acceptance.reference.Markdown.code;
import static dev.heddle.fleet.config.Values.Witness.REQUIRED;
import static dev.heddle.fleet.config.Values.Witness.TEXT;
import static java.util.stream.Collectors.joining;

import dev.heddle.yarn.config.Form;
import dev.heddle.yarn.config.Witness.Fact;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.apache.hadoop.conf.Configuration;

/** Every key that a daemon or a command reads. */
final class SettingsPage {
    private static final List<String> HEADINGS = List.of("Key", "Value", "Default", "Page");

    /** The page on the subject of the keys that hold each pattern. The first match counts. */
    private static final List<Map.Entry<String, String>> PAGES = List.of(
            Map.entry("^fleet\\.(scale|aws)\\.", "autoscaling"),
            Map.entry("^(heddle\\.)?fleet\\.", "fleet"),
            Map.entry("^heddle\\.borrow\\.", "borrowing"),
            Map.entry("^heddle\\.(clusters?|router)\\b|^yarn\\.router\\.", "clusters"),
            Map.entry("^heddle\\.history\\.", "history"),
            Map.entry("^heddle\\.notify\\.", "notifications"),
            Map.entry("^heddle\\.agent\\.shell\\.", "shell"),
            Map.entry("^(heddle|yarn)\\.scheduler\\.|^yarn\\.(resource-types|cluster)\\b", "queues"),
            Map.entry("\\.scheduler\\.(class|monitor)|\\.monitor\\.capacity\\.", "queues"),
            Map.entry("\\.logs\\.|log-?aggregation|app-log-dir|log-monitor|\\.log\\.", "logs"),
            Map.entry(
                    "^(hadoop\\.(http|ssl)|ssl|heddle\\.(http|limits)|ipc\\.maximum|yarn\\.(http|webapp))\\.|https|spnego",
                    "security"),
            Map.entry(
                    "^(docker|allowed|banned|min|heddle\\.agent)\\.|container-executor|numa|resource-plugins|runtime\\.linux|resource\\.((cpu|disk|memory|network)\\.|percentage)",
                    "isolation"),
            Map.entry("^(yarn\\.nodemanager|mapreduce|ipc)\\b", "agent"),
            Map.entry("", "manager"));

    /** One queue's keys, and the system properties that Hadoop's defaults name as variables. */
    private static final Pattern NOT_LISTED =
            Pattern.compile("yarn\\.scheduler\\.capacity\\.root\\..*|user\\.(home|name)|yarn\\.log\\.dir");

    /** Defaults that no one value gives. The first would be that of the machine that made the page. */
    private static final Map<String, String> IN_WORDS = Map.of(
            "heddle.limits.user.submissions-mb", "an eighth of the heap",
            "yarn.scheduler.capacity.maximum-am-resource-percent", "follows the queue file");

    private SettingsPage() {}

    static Markdown write(Census daemons, FleetCensus fleet) {
        Configuration hadoop = new Configuration(false);
        hadoop.addResource("core-default.xml");
        hadoop.addResource("yarn-default.xml");
        Map<String, List<String>> read = new TreeMap<>();
        Map<String, List<String>> honoured = new TreeMap<>();
        daemons.keys.forEach((key, facts) -> {
            if (NOT_LISTED.matcher(key).matches()) {
                return;
            }
            String hadoops = hadoop.getRaw(key);
            if (facts.containsKey(Fact.FORM)) {
                String usual = IN_WORDS.getOrDefault(key, usual(facts, hadoops));
                read.putIfAbsent(general(key), List.of(literal(key), value(facts), usual, page(key)));
            } else {
                honoured.putIfAbsent(general(key), List.of(literal(key), literal(hadoops), page(key)));
            }
        });
        return new Markdown()
                .add("# Settings")
                .add("""
                        Every key that the daemons and the commands read, with the page on its subject. All are [public](../compatibility.md#what-is-public).

                        - `NAME` is a name of the site's choosing. `ID` is one of `yarn.resourcemanager.ha.rm-ids`, and `HOST` is that manager's `hostname.ID`.
                        - A default or a limit that follows another key is given for that key's default.
                        - An empty default, or -1, may stand for a behaviour, which the page gives. A key of Hadoop's that the page does not explain means what it does in stock.
                        - Keys that only clients, masters or Hadoop's libraries read, such as `fs.defaultFS`, work as ever and are not listed.""")
                .add("## A cluster")
                .add("""
                        These are in `yarn-site.xml` or Hadoop's other `*-site.xml` files, unless their page says otherwise. `heddle check` names any key that is set and not honoured.
                        [The settings of one queue or user](../queues.md#the-same-idea-in-each-file) are not listed here.""")
                .table(HEADINGS, List.copyOf(read.values()))
                .add("### Other keys that are honoured")
                .add(
                        "These are read by one of Hadoop's libraries, or named in another key's default, or honoured only with the value that says what Heddle always does.")
                .table(List.of("Key", "Hadoop's default", "Page"), List.copyOf(honoured.values()))
                .add("## A fleet")
                .add(
                        "These are in its [`values.yaml` files](../fleet.md#targets-and-values). A key is required only by the provider or the policy that reads it. Of two defaults, the page says which holds when.")
                .table(
                        HEADINGS,
                        fleet.defaults.keySet().stream()
                                .map(key -> ofFleet(key, fleet))
                                .toList());
    }

    /** Without the names that a census has chosen. */
    private static String general(String text) {
        return text.replaceAll("\\bchosen\\b", "NAME").replaceAll("\\brm[12]\\b", "ID");
    }

    private static String literal(Object text) {
        return code(general(Objects.toString(text, "")).strip().replaceAll("\\s+", " "));
    }

    private static String value(Map<Fact, Object> facts) {
        String form = switch ((Form) facts.get(Fact.FORM)) {
            case TEXT -> "text";
            case LIST -> "list";
            case FLAG -> "true or false";
            case INTEGER, LONG -> "whole number";
            case DECIMAL -> "number";
            case MILLIS -> "milliseconds";
            case SECONDS -> "seconds";
            case ADDRESS -> "host:port";
        };
        Object least = facts.get(Fact.LEAST);
        Object most = facts.get(Fact.MOST);
        return form
                + (least == null ? "" : ", from " + least)
                + (most == null ? "" : (least == null ? ", up" : "") + " to " + most);
    }

    private static String usual(Map<Fact, Object> facts, String hadoops) {
        Object own = facts.get(Fact.OWN_DEFAULT);
        if (own instanceof Duration time) {
            return literal(facts.get(Fact.FORM) == Form.MILLIS ? time.toMillis() : time.toSeconds());
        } else if (own != null) {
            return literal(own);
        } else if (facts.containsKey(Fact.ABSENCE_COUNTS)) {
            return "see its page";
        }
        return literal(hadoops != null ? hadoops : facts.get(Fact.FALLBACK));
    }

    private static List<String> ofFleet(String key, FleetCensus fleet) {
        Set<Object> defaults = fleet.defaults.get(key);
        String usual = defaults.stream()
                .map(each -> each instanceof Duration time ? spell(time) : each)
                .map(SettingsPage::literal)
                .collect(joining(" or "));
        return List.of(
                literal(key),
                fleet.forms.getOrDefault(key, TEXT),
                defaults.contains(REQUIRED) ? REQUIRED : usual,
                page(key));
    }

    private static String spell(Duration time) {
        long millis = time.toMillis();
        if (millis % 60_000 == 0) {
            return time.toMinutesPart() == 0 ? time.toHours() + "h" : time.toMinutes() + "m";
        }
        return millis % 1000 == 0 ? time.toSeconds() + "s" : millis + "ms";
    }

    private static String page(String name) {
        return PAGES.stream()
                .filter(page -> Pattern.compile(page.getKey()).matcher(name).find())
                .map(page -> "[%s](../%1$s.md)".formatted(page.getValue()))
                .findFirst()
                .orElseThrow();
    }
}
