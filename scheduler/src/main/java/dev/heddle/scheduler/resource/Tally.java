package dev.heddle.scheduler.resource;

/** A running sum of resources. It changes in place, so that keeping the books allocates nothing. */
public final class Tally {
    private long memory;
    private long cores;
    private final long[] extras;

    public Tally(ResourceTypes types) {
        extras = types.count() > Resources.FIRST_EXTRA
                ? new long[types.count() - Resources.FIRST_EXTRA]
                : Resources.NO_EXTRAS;
    }

    public long get(int type) {
        return type == Resources.MEMORY
                ? memory
                : type == Resources.CORES ? cores : extras[type - Resources.FIRST_EXTRA];
    }

    public void add(Resources amount, long times) {
        memory += amount.memory * times;
        cores += amount.cores * times;
        for (int i = 0; i < amount.extras.length; i++) {
            extras[i] += amount.extras[i] * times;
        }
    }

    public boolean isNone() {
        return value().isNone();
    }

    /** The largest fraction that this is of any type of which {@code whole} has some. */
    public double dominantShareOf(Resources whole) {
        return whole.dominantShare(memory, cores, extras);
    }

    public double memoryShareOf(Resources whole) {
        return whole.dominantShare(memory, 0, Resources.NO_EXTRAS);
    }

    public Resources value() {
        return new Resources(memory, cores, extras.length == 0 ? extras : extras.clone());
    }
}
