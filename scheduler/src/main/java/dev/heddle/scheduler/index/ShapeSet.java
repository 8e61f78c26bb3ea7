package dev.heddle.scheduler.index;

import java.util.Arrays;

/** A set of shapes, by their numbers. The first 64 need no array, and few clusters have more in play. */
public final class ShapeSet {
    private static final long[] NO_WORDS = {};

    /** Never changed. */
    public static final ShapeSet NONE = new ShapeSet();

    private long low;
    private long[] high = NO_WORDS;

    public void add(int shape) {
        if (shape < Long.SIZE) {
            low |= 1L << shape;
        } else {
            widen(shape / Long.SIZE);
            high[shape / Long.SIZE - 1] |= 1L << shape;
        }
    }

    public boolean contains(int shape) {
        return ((shape < Long.SIZE ? low : word(shape / Long.SIZE - 1)) & (1L << shape)) != 0;
    }

    public boolean isEmpty() {
        return !intersects(this);
    }

    public boolean intersects(ShapeSet other) {
        if ((low & other.low) != 0) {
            return true;
        }
        for (int i = 0; i < high.length; i++) {
            if ((high[i] & other.word(i)) != 0) {
                return true;
            }
        }
        return false;
    }

    /** Becomes equal to {@code other}, and says whether that changed it. */
    public boolean set(ShapeSet other) {
        return setUnion(other, NONE, NONE);
    }

    public void addAll(ShapeSet other) {
        setUnion(this, other, NONE);
    }

    public void retainAll(ShapeSet other) {
        low &= other.low;
        for (int i = 0; i < high.length; i++) {
            high[i] &= other.word(i);
        }
    }

    /** Becomes the union of the three, and says whether that changed it. */
    boolean setUnion(ShapeSet a, ShapeSet b, ShapeSet c) {
        long union = a.low | b.low | c.low;
        boolean changed = union != low;
        low = union;
        widen(Math.max(a.high.length, Math.max(b.high.length, c.high.length)));
        for (int i = 0; i < high.length; i++) {
            union = a.word(i) | b.word(i) | c.word(i);
            changed |= union != high[i];
            high[i] = union;
        }
        return changed;
    }

    private long word(int index) {
        return index < high.length ? high[index] : 0;
    }

    private void widen(int words) {
        if (words > high.length) {
            high = Arrays.copyOf(high, words);
        }
    }
}
