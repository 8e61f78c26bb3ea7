package dev.heddle.scheduler.index;

import dev.heddle.scheduler.resource.ResourceTypes;
import dev.heddle.scheduler.resource.Resources;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Numbers the container sizes in play, and says which of them fit in a given room. */
public final class Shapes {
    /** How many different sizes may be asked for at one time. */
    public static final int MAX_IN_USE = 4096;

    private final ResourceTypes types;
    private final List<Shape> byNumber = new ArrayList<>();
    private final Map<Resources, Shape> bySize = new HashMap<>();
    private final List<Ladder> ladders = new ArrayList<>();
    private int inUse;
    private long version;

    /** For one type: the amounts that occur, ascending, and for each the shapes that need no more than it. */
    private static final class Ladder {
        private final long[] amounts;
        private final ShapeSet[] within;

        Ladder(List<Shape> shapes, int type) {
            amounts = shapes.stream()
                    .mapToLong(shape -> shape.size().get(type))
                    .distinct()
                    .sorted()
                    .toArray();
            within = new ShapeSet[amounts.length];
            Arrays.setAll(within, step -> new ShapeSet());
            shapes.forEach(
                    shape -> within[Arrays.binarySearch(amounts, shape.size().get(type))].add(shape.number()));
            for (int step = 1; step < within.length; step++) {
                within[step].addAll(within[step - 1]);
            }
        }

        ShapeSet upTo(long amount) {
            int found = Arrays.binarySearch(amounts, amount);
            int step = found >= 0 ? found : -found - 2;
            return step < 0 ? ShapeSet.NONE : within[step];
        }
    }

    public Shapes(ResourceTypes types) {
        this.types = types;
    }

    /** The shape of this size. Each call needs a {@link #release}. */
    public Shape acquire(Resources size) {
        Shape shape = bySize.get(size);
        if (shape == null) {
            shape = number(size);
        }
        if (shape.users++ == 0) {
            inUse++;
        }
        return shape;
    }

    /** An unused shape keeps its number until another needs it, because sizes tend to come back. */
    public void release(Shape shape) {
        if (--shape.users == 0) {
            inUse--;
        }
    }

    public boolean isInUse(Resources size) {
        Shape shape = bySize.get(size);
        return shape != null && shape.users > 0;
    }

    public int inUse() {
        return inUse;
    }

    /** Changes whenever a number gets a new meaning. */
    public long version() {
        return version;
    }

    public List<Shape> all() {
        return byNumber;
    }

    /** Removes from {@code shapes} those that need more of one type than {@code room}. */
    public void retainFitting(ShapeSet shapes, int type, long room) {
        if (ladders.isEmpty()) {
            for (int each = 0; each < types.count(); each++) {
                ladders.add(new Ladder(byNumber, each));
            }
        }
        shapes.retainAll(ladders.get(type).upTo(Math.max(0, room)));
    }

    private Shape number(Resources size) {
        boolean wouldWidenSets = byNumber.size() % Long.SIZE == 0 && inUse < byNumber.size();
        Shape shape;
        if (wouldWidenSets) {
            Shape unused = byNumber.stream()
                    .filter(each -> each.users == 0)
                    .findFirst()
                    .orElseThrow();
            bySize.remove(unused.size());
            shape = new Shape(unused.number(), size);
            byNumber.set(shape.number(), shape);
        } else {
            shape = new Shape(byNumber.size(), size);
            byNumber.add(shape);
        }
        bySize.put(size, shape);
        ladders.clear();
        version++;
        return shape;
    }
}
