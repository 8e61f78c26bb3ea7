package dev.heddle.scheduler.resource;

import java.math.BigDecimal;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.Stream;

/** The resource types of a cluster, in the order of their places in {@link Resources}: memory, cores, then the site's. */
public record ResourceTypes(List<Type> all) {
    public static final int MAX_TYPES = 32;
    public static final String GPU = "yarn.io/gpu";
    public static final ResourceTypes STANDARD = withExtra(List.of());

    /**
     * One type.
     *
     * @param name the name on YARN's wire and in its files
     * @param unit YARN's unit for it, such as {@code Mi}, or empty
     */
    public record Type(String name, String unit) {
        /** How many of the core's units make one of YARN's. */
        public long scale() {
            return name.equals("vcores") || name.equals(GPU) ? Resources.WHOLE : 1;
        }
    }

    public ResourceTypes {
        all = List.copyOf(all);
        if (all.size() > MAX_TYPES) {
            throw new IllegalArgumentException("at most " + MAX_TYPES + " resource types, not " + all.size());
        }
    }

    public static ResourceTypes withExtra(List<Type> extra) {
        return new ResourceTypes(
                Stream.concat(Stream.of(new Type("memory-mb", "Mi"), new Type("vcores", "")), extra.stream())
                        .toList());
    }

    public int count() {
        return all.size();
    }

    public Type get(int index) {
        return all.get(index);
    }

    /** The index of the type with this name, or -1. */
    public int indexOf(String name) {
        for (int index = 0; index < all.size(); index++) {
            if (all.get(index).name().equals(name)) {
                return index;
            }
        }
        return -1;
    }

    public Resources unlimited() {
        return Resources.generate(count(), type -> Resources.UNLIMITED);
    }

    /** For people: "2 GB, 1 core". Types that are zero or unlimited are left out. */
    public String describe(Resources amount) {
        StringJoiner text = new StringJoiner(", ").setEmptyValue("nothing");
        for (int type = 0; type < count(); type++) {
            if (amount.get(type) != 0 && amount.get(type) < Resources.UNLIMITED / 2) {
                text.add(describe(type, amount.get(type)));
            }
        }
        return text.toString();
    }

    public String describe(int index, long amount) {
        Type type = get(index);
        if (index == Resources.MEMORY) {
            return amount % 1024 == 0 ? amount / 1024 + " GB" : amount + " MB";
        }
        if (type.scale() == 1) {
            return amount + type.unit() + " " + type.name();
        }
        String number = BigDecimal.valueOf(amount, 3).stripTrailingZeros().toPlainString();
        return number + (index == Resources.CORES ? " core" : " GPU") + (amount == Resources.WHOLE ? "" : "s");
    }
}
