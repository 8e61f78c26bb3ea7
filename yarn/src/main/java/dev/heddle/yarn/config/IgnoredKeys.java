package dev.heddle.yarn.config;

import dev.heddle.yarn.config.KeyUse.Use;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.apache.hadoop.yarn.conf.YarnConfiguration;

/** Finds the keys that a site set in vain: a stock daemon would act on them, or they are misspelt, and nobody read them. */
public final class IgnoredKeys {
    /** What a ResourceManager or NodeManager acts on itself. Hadoop's libraries read the other {@code hadoop.} keys. */
    private static final List<String> DAEMON_KEYS = List.of(
            "yarn.",
            "heddle.",
            "hadoop.zk.",
            "hadoop.http.authentication.",
            "hadoop.http.cross-origin.",
            "hadoop.http.filter.initializers",
            "hadoop.security.authorization",
            "net.topology.");

    /** Read by clients, masters and other servers, which share the daemons' files. */
    private static final List<String> OTHERS_KEYS = List.of(
            "yarn.app.",
            "yarn.application.classpath",
            "yarn.client.",
            "yarn.ipc.",
            "yarn.log-aggregation.retain-",
            "yarn.resourcemanager.connect.",
            "yarn.router.",
            "yarn.service.",
            "yarn.sharedcache.",
            "yarn.sls.",
            "yarn.timeline-service.");

    /** Among the timeline server's keys, the one that makes stock daemons publish to it. */
    private static final String TIMELINE_SWITCH = YarnConfiguration.TIMELINE_SERVICE_ENABLED;

    private final Settings settings;
    private final boolean onlyMisspelt;
    private final Set<String> realKeys = new TreeSet<>();

    private IgnoredKeys(Settings settings, boolean onlyMisspelt) {
        this.settings = settings;
        this.onlyMisspelt = onlyMisspelt;
    }

    /** One warning for each such key, in file order. Call it after both daemons' configurations have been read. */
    public static List<Problem> in(Settings settings) {
        return new IgnoredKeys(settings, false).warnings();
    }

    /** For when a daemon stopped reading part-way, so that a real key may be unread only for that reason. */
    static List<Problem> misspeltIn(Settings settings) {
        return new IgnoredKeys(settings, true).warnings();
    }

    /** Every key that the site sets, in file order. Call it after both daemons' configurations have been read. */
    public static List<KeyUse> uses(Settings settings) {
        IgnoredKeys ignored = new IgnoredKeys(settings, false);
        Map<Property, Use> uses = new LinkedHashMap<>();
        settings.site().values().forEach(property -> uses.put(property, Use.HONOURED));
        ignored.unread()
                .forEach((property, key) -> uses.put(
                        property, ignored.complaint(key, property.key()).isPresent() ? Use.IGNORED : Use.OTHERS));
        return uses.entrySet().stream()
                .map(each -> new KeyUse(each.getKey().key(), each.getKey().location(), each.getValue()))
                .toList();
    }

    private List<Problem> warnings() {
        List<Problem> warnings = new ArrayList<>();
        unread().forEach((property, key) -> complaint(key, property.key())
                .ifPresent(message -> warnings.add(Problem.warning(property.location(), message))));
        return warnings;
    }

    /** Each with its present name. A renamed key can stand for several new ones, and is there once. */
    private Map<Property, String> unread() {
        Map<String, Property> site = settings.site();
        Set<Property> seen = new HashSet<>();
        settings.honoured().stream().filter(site::containsKey).map(site::get).forEach(seen::add);
        Map<Property, String> unread = new LinkedHashMap<>();
        site.forEach((key, property) -> {
            if (seen.add(property) && !isVariable(key) && !isAnotherManagers(key)) {
                unread.put(property, key);
            }
        });
        return unread;
    }

    private Optional<String> complaint(String key, String asWritten) {
        boolean forDaemons = isForDaemons(key);
        Optional<String> meant = forDaemons || looksLikeOurs(key) ? meant(key) : Optional.empty();
        if (meant.isPresent()) {
            return Optional.of("%s is not a setting, and is ignored. Did you mean %s?%s"
                    .formatted(
                            asWritten,
                            meant.get(),
                            onlyMisspelt || settings.honoured().contains(meant.get()) || !isForDaemons(meant.get())
                                    ? ""
                                    : " Heddle does not honour that one either."));
        }
        return forDaemons && !onlyMisspelt
                ? Optional.of(
                        asWritten
                                + " is not honoured by Heddle as it is set up here, and has no effect. Remove it once no stock daemon needs it.")
                : Optional.empty();
    }

    private static boolean isForDaemons(String key) {
        return key.equals(TIMELINE_SWITCH)
                || (DAEMON_KEYS.stream().anyMatch(key::startsWith)
                        && OTHERS_KEYS.stream().noneMatch(key::startsWith));
    }

    /** A slip in the very first word, such as {@code yran.} or {@code Yarn.}. */
    private static boolean looksLikeOurs(String key) {
        return OTHERS_KEYS.stream().noneMatch(key::startsWith)
                && List.of("nodemanager.", "resourcemanager.", "scheduler.", "data.dir").stream()
                        .anyMatch(key::contains);
    }

    private Optional<String> meant(String key) {
        if (realKeys.isEmpty()) {
            realKeys.addAll(settings.honoured());
            realKeys.addAll(stockKeys());
        }
        // A real key can carry a suffix: a manager's id, say.
        boolean real = realKeys.contains(key) || realKeys.contains(withoutLastWord(key));
        return real ? Optional.empty() : Spelling.nearest(key, realKeys);
    }

    private boolean isVariable(String key) {
        return !key.startsWith("yarn.")
                && settings.site().values().stream()
                        .anyMatch(property -> property.value().contains("${" + key + "}"));
    }

    /** One file serves both managers of a pair, and each reads only the keys that end in its own id. */
    private boolean isAnotherManagers(String key) {
        Property idList = settings.site().get(YarnConfiguration.RM_HA_IDS);
        List<String> ids = idList == null ? List.of() : Spelling.items(idList.value());
        String stem = withoutLastWord(key) + ".";
        return ids.stream().anyMatch(id -> key.equals(stem + id))
                && ids.stream().anyMatch(id -> settings.honoured().contains(stem + id));
    }

    private static String withoutLastWord(String key) {
        return key.substring(0, Math.max(0, key.lastIndexOf('.')));
    }

    /** The constants name many keys that {@code yarn-default.xml} leaves empty or leaves out. */
    private static List<String> stockKeys() {
        List<String> keys = new ArrayList<>();
        for (Field field : YarnConfiguration.class.getFields()) {
            if (Modifier.isStatic(field.getModifiers()) && constant(field) instanceof String key) {
                if (key.startsWith("yarn.") && !key.endsWith(".")) {
                    keys.add(key);
                }
            }
        }
        return keys;
    }

    private static Object constant(Field field) {
        try {
            return field.get(null);
        } catch (IllegalAccessException e) {
            throw new LinkageError("A public constant cannot be read: " + field, e);
        }
    }
}
