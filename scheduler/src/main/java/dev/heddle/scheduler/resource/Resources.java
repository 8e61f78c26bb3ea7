package dev.heddle.scheduler.resource;

import java.util.Arrays;
import java.util.function.IntToLongFunction;
import java.util.function.LongBinaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * An immutable amount of every resource type, indexed as in {@link ResourceTypes}. Memory counts in MiB; cores and GPUs
 * count in thousandths. A type past the end of the vector is zero.
 */
public final class Resources {
    public static final int MEMORY = 0;
    public static final int CORES = 1;

    /** One whole core or GPU. */
    public static final long WHOLE = 1000;

    /** More than any cluster has, and small enough that sums of it do not overflow. */
    public static final long UNLIMITED = 1L << 56;

    public static final Resources NONE = new Resources(new long[0]);

    private final long[] amounts;

    private Resources(long[] amounts) {
        int length = amounts.length;
        while (length > 0 && amounts[length - 1] == 0) {
            length--;
        }
        this.amounts = length == amounts.length ? amounts : Arrays.copyOf(amounts, length);
    }

    /** Amounts in the core's own units, in the order of the types. */
    public static Resources of(long... amounts) {
        return new Resources(amounts.clone());
    }

    public static Resources ofMibAndCores(long memoryMib, long cores) {
        return new Resources(new long[] {memoryMib, cores * WHOLE});
    }

    public static Resources generate(int types, IntToLongFunction amount) {
        long[] amounts = new long[types];
        for (int type = 0; type < types; type++) {
            amounts[type] = amount.applyAsLong(type);
        }
        return new Resources(amounts);
    }

    public long get(int type) {
        return type < amounts.length ? amounts[type] : 0;
    }

    public long memoryMib() {
        return get(MEMORY);
    }

    public long milliCores() {
        return get(CORES);
    }

    /** One more than the index of the last type that is not zero. */
    public int length() {
        return amounts.length;
    }

    public boolean isNone() {
        return amounts.length == 0;
    }

    public Resources with(int type, long amount) {
        return generate(Math.max(length(), type + 1), each -> each == type ? amount : get(each));
    }

    public Resources plus(Resources other) {
        return combine(other, Long::sum);
    }

    /** What is left after taking {@code other} away; never negative. */
    public Resources less(Resources other) {
        return combine(other, (mine, theirs) -> Math.max(0, mine - theirs));
    }

    public Resources min(Resources other) {
        return combine(other, Math::min);
    }

    public Resources max(Resources other) {
        return combine(other, Math::max);
    }

    public Resources times(double factor) {
        return generate(length(), type -> Math.min(UNLIMITED, Math.round(amounts[type] * factor)));
    }

    public boolean fitsIn(Resources room) {
        for (int type = 0; type < amounts.length; type++) {
            if (amounts[type] > room.get(type)) {
                return false;
            }
        }
        return true;
    }

    /** How many of {@code size} fit in this. */
    public long holds(Resources size) {
        long count = UNLIMITED;
        for (int type = 0; type < size.length(); type++) {
            if (size.get(type) > 0) {
                count = Math.min(count, get(type) / size.get(type));
            }
        }
        return count;
    }

    /** The largest fraction that this is of any type of which {@code whole} has some. */
    public double dominantShareOf(Resources whole) {
        double share = 0;
        for (int type = 0; type < amounts.length; type++) {
            if (whole.get(type) > 0) {
                share = Math.max(share, (double) amounts[type] / whole.get(type));
            }
        }
        return share;
    }

    private Resources combine(Resources other, LongBinaryOperator operator) {
        long[] result = new long[Math.max(length(), other.length())];
        for (int type = 0; type < result.length; type++) {
            result[type] = operator.applyAsLong(get(type), other.get(type));
        }
        return new Resources(result);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Resources resources && Arrays.equals(amounts, resources.amounts);
    }

    @Override
    public int hashCode() {
        long hash = 0;
        for (long amount : amounts) {
            hash = (hash + amount) * 0x9E3779B97F4A7C15L;
        }
        return (int) (hash >>> 32);
    }

    @Override
    public String toString() {
        return Arrays.toString(amounts);
    }
}
