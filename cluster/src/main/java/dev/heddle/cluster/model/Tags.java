package dev.heddle.cluster.model;

import dev.heddle.cluster.id.ApplicationKey;
import dev.heddle.scheduler.ask.Gang;
import dev.heddle.scheduler.reason.RefusedException;
import dev.heddle.scheduler.resource.Resources;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The application tags through which an unchanged engine asks for more: {@code heddle.gang=N}, {@code heddle.hoard=N},
 * {@code heddle.gang-timeout=SECONDS}, {@code heddle.gpu-share=FRACTION},
 * {@code heddle.parent=APPLICATION_ID}, {@code heddle.job=NAME}, {@code heddle.cluster=NAME}, {@code heddle.data-centre=NAME} and {@code heddle.logs=ship}. A colon may stand for the equals sign.
 */
public record Tags(
        @Nullable Gang gang,
        long gpuShare,
        @Nullable ApplicationKey parent,
        @Nullable String job) {
    /** Has an application's log lines sent to Kafka. Agents find it, in just this spelling, in each container's token. */
    public static final String SHIP_LOGS = "heddle.logs=ship";

    private static final Pattern TAG = Pattern.compile(
            "heddle\\.(gang|hoard|gang-timeout|gpu-share|parent|job|logs|cluster|data-centre)\\s*[=:]\\s*(.*)");
    private static final int MAX_TIMEOUT_SECONDS = 7 * 24 * 3600;

    /** Refuses a tag of Heddle's whose value makes no sense. */
    public static Tags read(List<String> tags) {
        Map<String, String> values = values(tags);
        String parent = values.get("parent");
        return new Tags(
                gang(values),
                gpuShare(values.getOrDefault("gpu-share", "1")),
                parent == null
                        ? null
                        : ApplicationKey.parse(parent)
                                .orElseThrow(
                                        () -> refused("The tag heddle.parent must be an application's id, not '%s'."
                                                .formatted(parent))),
                values.get("job"));
    }

    /** Whether {@link #SHIP_LOGS} is among the tags, however it is spelt. Refuses any other value of that tag. */
    public static boolean shipLogs(List<String> tags) {
        String value = values(tags).get("logs");
        if (value != null && !value.equals("ship")) {
            throw refused("The tag heddle.logs must be 'ship', not '%s'.".formatted(value));
        }
        return value != null;
    }

    /** The cluster that a router is told to choose. */
    public static Optional<String> clusterIn(List<String> tags) {
        return Optional.ofNullable(values(tags).get("cluster"));
    }

    /** The data centre in which a router is told to choose. */
    public static Optional<String> dataCentreIn(List<String> tags) {
        return Optional.ofNullable(values(tags).get("data-centre"));
    }

    /** Empty too where {@link #read} would refuse the tag. */
    public static Optional<ApplicationKey> parentIn(List<String> tags) {
        return tags.stream()
                .map(tag -> TAG.matcher(tag.strip().toLowerCase(Locale.ROOT)))
                .filter(match -> match.matches() && match.group(1).equals("parent"))
                .findFirst()
                .flatMap(match -> ApplicationKey.parse(match.group(2)));
    }

    private static Map<String, String> values(List<String> tags) {
        Map<String, String> values = new HashMap<>();
        for (String tag : tags) {
            Matcher match = TAG.matcher(tag.strip().toLowerCase(Locale.ROOT));
            if (match.matches() && values.put(match.group(1), match.group(2)) != null) {
                throw refused("The tag heddle.%s is given twice. Keep one.".formatted(match.group(1)));
            }
        }
        return values;
    }

    private static @Nullable Gang gang(Map<String, String> values) {
        boolean hoard = values.containsKey("hoard");
        if (hoard && values.containsKey("gang")) {
            throw refused("The tags heddle.gang and heddle.hoard exclude each other. Keep one.");
        }
        String name = hoard ? "hoard" : "gang";
        String size = values.get(name);
        String timeout = values.get("gang-timeout");
        return size == null
                ? null
                : new Gang(
                        number(name, size, Gang.MAX_SIZE),
                        hoard,
                        timeout == null
                                ? null
                                : Duration.ofSeconds(number("gang-timeout", timeout, MAX_TIMEOUT_SECONDS)));
    }

    private static long gpuShare(String text) {
        long share = text.matches("1|0?\\.\\d{1,3}") ? Math.round(Double.parseDouble(text) * Resources.WHOLE) : 0;
        if (share == 0) {
            throw refused("The tag heddle.gpu-share must be a fraction from 0.001 to 1, not '%s'.".formatted(text));
        }
        return share;
    }

    private static int number(String name, String text, int max) {
        int number = text.matches("\\d{1,9}") ? Integer.parseInt(text) : 0;
        if (number < 1 || number > max) {
            throw refused(
                    "The tag heddle.%s must be a whole number from 1 to %d, not '%s'.".formatted(name, max, text));
        }
        return number;
    }

    private static RefusedException refused(String message) {
        return new RefusedException(RefusedException.Code.INVALID_ASK, message);
    }
}
