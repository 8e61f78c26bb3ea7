package dev.heddle.scheduler.index;

import java.util.Arrays;

/** A set of shapes, by their numbers. The first 64 need no array, and few clusters have more in play. */
public sealed class ShapeSet permits RankedSet.Entry {
    static final long[] NO_WORDS = {};

    /** Never changed. */
    public static final ShapeSet NONE = new ShapeSet();

    long low;
    long[] high = NO_WORDS;

    public final void add(int shape) {
        if (shape < Long.SIZE) {
            low |= 1L << shape;
        } else {
            high = widened(high, shape / Long.SIZE);
            high[shape / Long.SIZE - 1] |= 1L << shape;
        }
    }

    public final boolean contains(int shape) {
        return ((shape < Long.SIZE ? low : word(high, shape / Long.SIZE - 1)) & (1L << shape)) != 0;
    }

    public final boolean isEmpty() {
        return !intersects(this);
    }

    public final boolean intersects(ShapeSet other) {
        return other.meets(low, high);
    }

    public final void set(ShapeSet other) {
        low = other.low;
        if (high != other.high) {
            high = copied(other.high, high);
        }
    }

    public final void addAll(ShapeSet other) {
        low |= other.low;
        if (other.high != NO_WORDS) {
            high = widened(high, other.high.length);
            for (int i = 0; i < other.high.length; i++) {
                high[i] |= other.high[i];
            }
        }
    }

    public final void retainAll(ShapeSet other) {
        low &= other.low;
        for (int i = 0; i < high.length; i++) {
            high[i] &= word(other.high, i);
        }
    }

    /** Whether it has a shape in common with a set that is given by its words. */
    final boolean meets(long otherLow, long[] otherHigh) {
        if ((low & otherLow) != 0) {
            return true;
        }
        for (int i = 0; i < otherHigh.length; i++) {
            if ((otherHigh[i] & word(high, i)) != 0) {
                return true;
            }
        }
        return false;
    }

    static long word(long[] words, int index) {
        return index < words.length ? words[index] : 0;
    }

    static long[] widened(long[] words, int length) {
        return length > words.length ? Arrays.copyOf(words, length) : words;
    }

    /** Uses {@code target} if it is long enough. */
    static long[] copied(long[] source, long[] target) {
        long[] copy = widened(target, source.length);
        Arrays.setAll(copy, index -> word(source, index));
        return copy;
    }
}
