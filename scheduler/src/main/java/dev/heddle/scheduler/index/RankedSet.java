package dev.heddle.scheduler.index;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * An ordered set whose entries each carry some shapes, and which finds the first entry with any of a given set of shapes
 * in O(log n).
 *
 * <p>It is a treap in which every entry also holds the union of the shapes below it. A binary heap would be simpler,
 * but in a full cluster its top fills with entries whose shapes fit nowhere, and each search would wade through them.
 */
public final class RankedSet<T> {
    private @Nullable Entry<T> root;

    /**
     * A value's place in one set. Entries order by tier, then rank, then serial. As a set of shapes, it is the union over
     * its subtree: walking the tree is most of a grant, and this way each step reads one object.
     */
    public static final class Entry<T> extends ShapeSet {
        private final T value;
        private final int height;
        private long ownLow;
        private long[] ownHigh = NO_WORDS;
        private boolean present;
        private long tier;
        private double rank;
        private long serial;
        private @Nullable Entry<T> parent;
        private @Nullable Entry<T> left;
        private @Nullable Entry<T> right;

        /** The seed, which should differ from entry to entry, fixes the tree's form and so keeps runs repeatable. */
        public Entry(T value, long seed) {
            this.value = value;
            long mixed = (seed + 1) * 0x9E3779B97F4A7C15L;
            height = (int) (((mixed ^ (mixed >>> 31)) * 0xBF58476D1CE4E5B9L) >>> 32);
        }

        public T value() {
            return value;
        }

        /** Whether it has any of these shapes itself. */
        public boolean offers(ShapeSet wanted) {
            return wanted.meets(ownLow, ownHigh);
        }

        public boolean isBefore(Entry<?> other) {
            if (tier != other.tier) {
                return tier < other.tier;
            }
            return rank != other.rank ? rank < other.rank : serial < other.serial;
        }

        private @Nullable Entry<T> child(boolean later) {
            return later ? right : left;
        }

        /** Works out its union afresh, and says whether that may have changed. */
        private boolean gather() {
            long before = low;
            low = ownLow;
            if (high != ownHigh) {
                high = copied(ownHigh, high);
            }
            if (left != null) {
                addAll(left);
            }
            if (right != null) {
                addAll(right);
            }
            return low != before || high != NO_WORDS;
        }
    }

    /** The shapes of all entries, until the set next changes. */
    public ShapeSet shapes() {
        return root == null ? ShapeSet.NONE : root;
    }

    /** Adds or moves the entry; with no shapes, removes it. */
    public void put(Entry<T> entry, long tier, double rank, long serial, ShapeSet shapes) {
        boolean stays = !shapes.isEmpty();
        boolean inPlace = entry.present
                && stays
                && ((entry == root && entry.left == null && entry.right == null)
                        || (entry.tier == tier && entry.rank == rank && entry.serial == serial));
        if (entry.present && !inPlace) {
            unlink(entry);
        }
        entry.tier = tier;
        entry.rank = rank;
        entry.serial = serial;
        entry.present = stays;
        entry.ownLow = shapes.low;
        if (entry.ownHigh != shapes.high) {
            entry.ownHigh = ShapeSet.copied(shapes.high, entry.ownHigh);
        }
        if (inPlace) {
            gatherUpFrom(entry);
        } else if (stays) {
            link(entry);
        }
    }

    /** Puts the entry where {@code model}, an entry of another set, would stand. */
    public void putLike(Entry<T> entry, Entry<?> model, ShapeSet shapes) {
        put(entry, model.tier, model.rank, model.serial, shapes);
    }

    public void remove(Entry<T> entry) {
        put(entry, 0, 0, 0, ShapeSet.NONE);
    }

    public @Nullable Entry<T> first(ShapeSet wanted) {
        return start(wanted, true);
    }

    /** The first entry with a wanted shape, or going backward, the last. */
    public @Nullable Entry<T> start(ShapeSet wanted, boolean forward) {
        return root != null && root.intersects(wanted) ? outermost(root, wanted, forward) : null;
    }

    /** The next entry with a wanted shape, in the given direction. */
    public @Nullable Entry<T> next(Entry<T> entry, ShapeSet wanted, boolean forward) {
        Entry<T> at = entry;
        while (true) {
            Entry<T> ahead = at.child(forward);
            if (ahead != null && ahead.intersects(wanted)) {
                return outermost(ahead, wanted, forward);
            }
            Entry<T> above = at.parent;
            while (above != null && above.child(forward) == at) {
                at = above;
                above = at.parent;
            }
            if (above == null || above.offers(wanted)) {
                return above;
            }
            at = above;
        }
    }

    private static <T> Entry<T> outermost(Entry<T> top, ShapeSet wanted, boolean forward) {
        Entry<T> at = top;
        while (true) {
            Entry<T> behind = at.child(!forward);
            if (behind != null && behind.intersects(wanted)) {
                at = behind;
            } else if (at.offers(wanted)) {
                return at;
            } else {
                at = Objects.requireNonNull(at.child(forward));
            }
        }
    }

    private void link(Entry<T> entry) {
        entry.gather();
        Entry<T> above = null;
        boolean before = false;
        for (Entry<T> at = root; at != null; at = before ? at.left : at.right) {
            at.addAll(entry);
            before = entry.isBefore(at);
            above = at;
        }
        entry.parent = above;
        if (above == null) {
            root = entry;
        } else if (before) {
            above.left = entry;
        } else {
            above.right = entry;
        }
        while (entry.parent != null && entry.parent.height < entry.height) {
            rotateUp(entry, entry.parent);
        }
    }

    private void unlink(Entry<T> entry) {
        Entry<T> top = entry.parent;
        while (entry.left != null && entry.right != null) {
            rotateUp(entry.left.height > entry.right.height ? entry.left : entry.right, entry);
        }
        Entry<T> at = entry.parent;
        replace(entry, entry.left != null ? entry.left : entry.right);
        entry.parent = null;
        entry.left = null;
        entry.right = null;
        for (; at != null && at != top; at = at.parent) {
            at.gather();
        }
        gatherUpFrom(top);
    }

    private void rotateUp(Entry<T> entry, Entry<T> above) {
        replace(above, entry);
        Entry<T> handedOver;
        if (above.left == entry) {
            handedOver = entry.right;
            above.left = handedOver;
            entry.right = above;
        } else {
            handedOver = entry.left;
            above.right = handedOver;
            entry.left = above;
        }
        if (handedOver != null) {
            handedOver.parent = above;
        }
        above.parent = entry;
        entry.set(above);
        above.gather();
    }

    private void replace(Entry<T> old, @Nullable Entry<T> entry) {
        Entry<T> above = old.parent;
        if (above == null) {
            root = entry;
        } else if (above.left == old) {
            above.left = entry;
        } else {
            above.right = entry;
        }
        if (entry != null) {
            entry.parent = above;
        }
    }

    private static void gatherUpFrom(@Nullable Entry<?> entry) {
        Entry<?> at = entry;
        while (at != null && at.gather()) {
            at = at.parent;
        }
    }
}
