package dev.heddle.scheduler.resource;

import java.util.Arrays;
import java.util.function.IntToLongFunction;
import java.util.function.LongBinaryOperator;
import java.util.stream.IntStream;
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

    static final int FIRST_EXTRA = 2;
    static final long[] NO_EXTRAS = {};

    public static final Resources NONE = new Resources(0, 0, NO_EXTRAS);

    // Most amounts have only these two, and in fields they cost no array and no second cache miss.
    final long memory;
    final long cores;

    /** Never ends in a zero, so that equal amounts have equal arrays. */
    final long[] extras;

    /** Keeps the array. */
    Resources(long memory, long cores, long[] extras) {
        int length = extras.length;
        while (length > 0 && extras[length - 1] == 0) {
            length--;
        }
        this.memory = memory;
        this.cores = cores;
        this.extras = length == 0 ? NO_EXTRAS : length == extras.length ? extras : Arrays.copyOf(extras, length);
    }

    /** Amounts in the core's own units, in the order of the types. */
    public static Resources of(long... amounts) {
        return generate(amounts.length, type -> amounts[type]);
    }

    public static Resources ofMibAndCores(long memoryMib, long cores) {
        return new Resources(memoryMib, cores * WHOLE, NO_EXTRAS);
    }

    public static Resources generate(int types, IntToLongFunction amount) {
        long[] extras = types > FIRST_EXTRA ? new long[types - FIRST_EXTRA] : NO_EXTRAS;
        for (int i = 0; i < extras.length; i++) {
            extras[i] = amount.applyAsLong(FIRST_EXTRA + i);
        }
        return new Resources(
                types > MEMORY ? amount.applyAsLong(MEMORY) : 0, types > CORES ? amount.applyAsLong(CORES) : 0, extras);
    }

    public long get(int type) {
        return type == MEMORY ? memory : type == CORES ? cores : extra(type - FIRST_EXTRA);
    }

    public long memoryMib() {
        return memory;
    }

    public long milliCores() {
        return cores;
    }

    /** One more than the index of the last type that is not zero. */
    public int length() {
        return extras.length > 0 || cores != 0 ? FIRST_EXTRA + extras.length : memory != 0 ? 1 : 0;
    }

    public boolean isNone() {
        return length() == 0;
    }

    public Resources with(int type, long amount) {
        return generate(Math.max(length(), type + 1), each -> each == type ? amount : get(each));
    }

    public Resources plus(Resources other) {
        return new Resources(memory + other.memory, cores + other.cores, combineExtras(other, Long::sum));
    }

    /** What is left after taking {@code other} away; never negative. */
    public Resources less(Resources other) {
        return new Resources(
                left(memory, other.memory), left(cores, other.cores), combineExtras(other, Resources::left));
    }

    public Resources min(Resources other) {
        return new Resources(
                Math.min(memory, other.memory), Math.min(cores, other.cores), combineExtras(other, Math::min));
    }

    public Resources max(Resources other) {
        return new Resources(
                Math.max(memory, other.memory), Math.max(cores, other.cores), combineExtras(other, Math::max));
    }

    public Resources times(double factor) {
        long[] scaled = extras.length == 0
                ? NO_EXTRAS
                : Arrays.stream(extras).map(amount -> scale(amount, factor)).toArray();
        return new Resources(scale(memory, factor), scale(cores, factor), scaled);
    }

    public boolean fitsIn(Resources room) {
        for (int i = 0; i < extras.length; i++) {
            if (extras[i] > room.extra(i)) {
                return false;
            }
        }
        return memory <= room.memory && cores <= room.cores;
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
        return whole.dominantShare(memory, cores, extras);
    }

    /** The largest fraction of this that any of the given amounts is. */
    double dominantShare(long someMemory, long someCores, long[] someExtras) {
        double share = larger(fraction(someMemory, memory), fraction(someCores, cores));
        for (int i = 0; i < someExtras.length; i++) {
            share = larger(share, fraction(someExtras[i], extra(i)));
        }
        return share;
    }

    private static double fraction(long part, long whole) {
        return whole > 0 && part > 0 ? (double) part / whole : 0;
    }

    /** {@link Math#max} pays for NaN and negative zero, which cannot occur. */
    private static double larger(double one, double other) {
        return one > other ? one : other;
    }

    private long extra(int index) {
        return index < extras.length ? extras[index] : 0;
    }

    private static long left(long amount, long taken) {
        return Math.max(0, amount - taken);
    }

    private static long scale(long amount, double factor) {
        return Math.min(UNLIMITED, Math.round(amount * factor));
    }

    private long[] combineExtras(Resources other, LongBinaryOperator operator) {
        if (extras == NO_EXTRAS && other.extras == NO_EXTRAS) {
            return NO_EXTRAS;
        }
        long[] result = new long[Math.max(extras.length, other.extras.length)];
        Arrays.setAll(result, i -> operator.applyAsLong(extra(i), other.extra(i)));
        return result;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Resources that
                && memory == that.memory
                && cores == that.cores
                && Arrays.equals(extras, that.extras);
    }

    @Override
    public int hashCode() {
        long mixer = 0x9E3779B97F4A7C15L;
        return (int) ((((memory * mixer + cores) * mixer + Arrays.hashCode(extras)) * mixer) >>> 32);
    }

    @Override
    public String toString() {
        return IntStream.range(0, length()).mapToObj(this::get).toList().toString();
    }
}
