package dev.heddle.yarn.config;

import dev.heddle.scheduler.resource.ResourceTypes;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import org.apache.hadoop.yarn.util.UnitsConversionUtil;

/** Reads {@code yarn.resource-types}, and refuses whatever Hadoop's wire records would refuse later. Stateless. */
final class DeclaredTypes {
    private static final String KEY = "yarn.resource-types";
    private static final Set<String> BUILT_IN = Set.of("memory", "memory-mb", "vcores");
    private static final Set<String> COUNTED = Set.of(ResourceTypes.GPU, "yarn.io/fpga");
    private static final Pattern NAME = Pattern.compile("(\\p{Alnum}([\\p{Alnum}.-]*\\p{Alnum})?/)?\\p{Alpha}[\\w.-]*");

    private DeclaredTypes() {}

    static ResourceTypes read(Settings settings) {
        Setting<List<String>> names = settings.list(KEY);
        int limit = ResourceTypes.MAX_TYPES - ResourceTypes.STANDARD.count();
        if (names.value().size() > limit) {
            throw names.invalid("over the limit of " + limit + " types. Remove some.");
        }
        List<ResourceTypes.Type> types = new ArrayList<>();
        for (String name : names.value()) {
            if (BUILT_IN.contains(name)) {
                throw names.invalid(name + " is always a resource type. Remove it from the list.");
            }
            if (!NAME.matcher(name).matches()) {
                throw names.invalid(Problem.quote(name)
                        + " is not a resource name. Start with a letter, and use only letters, digits and . _ -");
            }
            if (types.stream().anyMatch(type -> type.name().equals(name))) {
                throw names.invalid(name + " is listed twice. Remove one.");
            }
            types.add(type(settings, name));
        }
        return ResourceTypes.withExtra(types);
    }

    private static ResourceTypes.Type type(Settings settings, String name) {
        Setting<String> kind = settings.text(KEY + "." + name + ".type", "COUNTABLE");
        if (!kind.value().equals("COUNTABLE")) {
            throw kind.invalid("the only kind of resource is COUNTABLE. Remove this key.");
        }
        Setting<String> unit = settings.text(KEY + "." + name + ".units", "");
        if (COUNTED.contains(name) && !unit.value().isEmpty()) {
            throw unit.invalid("devices are counted, and have no unit. Remove this key.");
        }
        if (!UnitsConversionUtil.KNOWN_UNITS.contains(unit.value())) {
            String known = String.join(" ", new TreeSet<>(UnitsConversionUtil.KNOWN_UNITS));
            throw unit.invalid("no such unit. Use one of " + known.strip() + ".");
        }
        return new ResourceTypes.Type(name, unit.value());
    }
}
