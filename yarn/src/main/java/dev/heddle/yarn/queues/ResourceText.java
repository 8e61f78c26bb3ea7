package dev.heddle.yarn.queues;

import dev.heddle.scheduler.queue.Amount;
import dev.heddle.scheduler.queue.Amount.Absolute;
import dev.heddle.scheduler.queue.Amount.ByWeight;
import dev.heddle.scheduler.queue.Amount.OfCluster;
import dev.heddle.scheduler.queue.Amount.OfParent;
import dev.heddle.scheduler.queue.Amount.Part;
import dev.heddle.scheduler.resource.ResourceTypes;
import dev.heddle.scheduler.resource.Resources;
import dev.heddle.yarn.config.Problem;
import dev.heddle.yarn.config.Spelling;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.DoubleFunction;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hadoop.yarn.util.UnitsConversionUtil;

/** Every way in which the two files spell an amount of resources. Stateless. */
final class ResourceText {
    /** Room for every type that a cluster may have, and short enough that no pattern here can be slow. */
    private static final int MAX_LENGTH = 4096;

    private static final String NUMBER = "(\\d{1,19}(?:\\.\\d*)?|\\.\\d+)";
    private static final Pattern WITH_UNIT = Pattern.compile(NUMBER + "\\h*(%|[a-zA-Z]*)");
    private static final Pattern OLD_SIZE = Pattern.compile("(-?)" + NUMBER + "\\s*(mb|vcores)[a-z]*");
    private static final Pattern OLD_PERCENT = Pattern.compile("(-?)" + NUMBER + "\\s*%\\s*(memory|cpu)");
    private static final Map<String, String> ALIASES =
            Map.of("memory", "memory-mb", "gpu", ResourceTypes.GPU, "fpga", "yarn.io/fpga");
    private static final Part ZERO = new Absolute(0);

    private ResourceText() {}

    /**
     * The Fair file's {@code 1024 mb, 2 vcores}, {@code 50%}, {@code 50% memory, 20% cpu} and {@code memory-mb=1024,
     * vcores=2}, the last also in percent.
     *
     * @param unnamed the part for a type that a list of names leaves out
     */
    static Optional<Amount> fair(Field field, ResourceTypes types, Part unnamed) {
        String text = field.text().toLowerCase(Locale.ROOT).replace('\u00A0', ' ');
        if (text.length() > MAX_LENGTH) {
            return tooLong(field);
        }
        if (text.contains("=")) {
            return named(field, field.text(), types, unnamed, OfCluster::new, false);
        }
        Matcher uniform = WITH_UNIT.matcher(text);
        if (uniform.matches() && uniform.group(2).equals("%")) {
            return Optional.of(Amount.all(new OfCluster(Double.parseDouble(uniform.group(1)) / 100)));
        }
        Optional<Amount> amount = memoryAndCores(field, text, types);
        if (amount.isPresent() && types.count() > ResourceTypes.STANDARD.count() && !unnamed.equals(ZERO)) {
            field.warning("this spelling allows no %s. To allow some, write \"memory-mb=N, vcores=N\"."
                    .formatted(types.get(ResourceTypes.STANDARD.count()).name()));
        }
        return amount;
    }

    private static Optional<Amount> memoryAndCores(Field field, String text, ResourceTypes types) {
        boolean percent = text.contains("%");
        Pattern pattern = percent ? OLD_PERCENT : OLD_SIZE;
        List<MatchResult> found = pattern.matcher(text).results().toList();
        Map<Integer, Part> parts = new HashMap<>();
        for (MatchResult each : found) {
            if (!each.group(1).isEmpty()) {
                return field.refuse("an amount cannot be negative. Write 0 or more.");
            }
            int type = each.group(3).startsWith("m") ? Resources.MEMORY : Resources.CORES;
            double number = Double.parseDouble(each.group(2));
            parts.put(
                    type,
                    percent
                            ? new OfCluster(number / 100)
                            : new Absolute(inCoreUnits(types.get(type), Math.floor(number))));
        }
        if (found.size() != 2 || parts.size() != 2) {
            return field.refuse(
                    "not an amount of memory and cores. Write it as \"4096 mb, 2 vcores\", \"memory-mb=4096,"
                            + " vcores=2\", \"50%\" or \"50% memory, 25% cpu\".");
        }
        if (!pattern.matcher(text).replaceAll("").matches("[\\s,;]*")) {
            field.warning("only \"%s, %s\" is read. Write just that, with no separator inside a number."
                    .formatted(found.get(0).group(), found.get(1).group()));
        }
        return Optional.of(new Amount(parts, ZERO));
    }

    /** The Capacity file's {@code [memory=4Gi, vcores=50%, yarn.io/gpu=2w]}. Weights are for guarantees only. */
    static Optional<Amount> bracketed(Field field, ResourceTypes types, Part unnamed, boolean weights) {
        String text = field.text();
        return text.endsWith("]")
                ? named(field, text.substring(1, text.length() - 1), types, unnamed, OfParent::new, weights)
                : field.refuse("the bracket is not closed. Write it as [memory=4096,vcores=2].");
    }

    /** The Capacity file's {@code memory-mb=4G, vcores=2}, where stock takes M and G for Mi and Gi. */
    static Optional<Amount> containerSize(Field field, ResourceTypes types) {
        String text = field.text().replaceAll("(?<=\\d) ?[mM]\\b", "Mi").replaceAll("(?<=\\d) ?[gG]\\b", "Gi");
        return text.contains("%")
                ? field.refuse("a container's size cannot be a percentage. Write it as memory-mb=4096,vcores=2.")
                : named(field, text, types, Amount.UNLIMITED.others(), OfParent::new, false);
    }

    private static Optional<Amount> named(
            Field field,
            String list,
            ResourceTypes types,
            Part unnamed,
            DoubleFunction<Part> percent,
            boolean weights) {
        if (list.length() > MAX_LENGTH) {
            return tooLong(field);
        }
        Map<Integer, Part> parts = new HashMap<>();
        for (String item : Spelling.items(list)) {
            String[] pair = item.split("=", -1);
            Matcher value = WITH_UNIT.matcher(Spelling.trim(pair[pair.length - 1]));
            if (pair.length != 2 || !value.matches()) {
                return field.refuse(Problem.quote(item)
                        + " is not a name and an amount. Write each as name=N, with N of 0 or more.");
            }
            String name = Spelling.trim(pair[0]);
            int type = types.indexOf(types.indexOf(name) < 0 ? ALIASES.getOrDefault(name, name) : name);
            if (type < 0) {
                String remedy = Problems.choose(
                        name, types.all().stream().map(ResourceTypes.Type::name).toList());
                String why = "%s is not in yarn.resource-types".formatted(Problem.quote(name));
                if (!field.text().startsWith("[")) {
                    return field.refuse(why + ". " + remedy);
                }
                field.warning(why + ", and is ignored. " + remedy);
                continue;
            }
            double number = Double.parseDouble(value.group(1));
            String unit = value.group(2);
            Optional<Part> part;
            if (unit.equals("%")) {
                part = Optional.of(percent.apply(number / 100));
            } else if (unit.equals("w") && weights) {
                part = Optional.of(new ByWeight(number));
            } else {
                part = converted(field, number, unit, types.get(type)).map(Absolute::new);
            }
            if (part.isEmpty()) {
                return Optional.empty();
            }
            parts.put(type, part.get());
        }
        return Optional.of(new Amount(parts, unnamed));
    }

    /** An amount of one type, such as {@code 2048} or {@code 2 Gi}, in the core's units. */
    static Optional<Long> quantity(Field field, ResourceTypes.Type type, long least) {
        Matcher value = WITH_UNIT.matcher(field.text());
        if (!value.matches() || value.group(1).contains(".") || Double.parseDouble(value.group(1)) < least) {
            return field.refuse("not an amount. Write a whole number, " + least + " or more.");
        }
        return converted(field, Double.parseDouble(value.group(1)), value.group(2), type);
    }

    private static Optional<Long> converted(Field field, double number, String unit, ResourceTypes.Type type) {
        if (!UnitsConversionUtil.KNOWN_UNITS.contains(unit)) {
            return field.refuse(
                    Problem.quote(unit) + " is not a unit. Leave it out, or for memory write Mi, Gi or Ti.");
        }
        try {
            // In thousandths, so that 1.5Gi and half a core survive Hadoop's whole-number arithmetic.
            double own = unit.isEmpty()
                    ? number
                    : UnitsConversionUtil.convert(unit, type.unit(), Math.round(number * 1000)) / 1000.0;
            return Optional.of(inCoreUnits(type, own));
        } catch (IllegalArgumentException tooLargeToConvert) {
            return Optional.of(Resources.UNLIMITED);
        }
    }

    static long inCoreUnits(ResourceTypes.Type type, double amount) {
        return (long) Math.min((double) Resources.UNLIMITED, amount * (double) type.scale());
    }

    private static Optional<Amount> tooLong(Field field) {
        return field.refuse("over the limit of " + MAX_LENGTH + " characters. Name each resource once.");
    }
}
