package dev.heddle.scheduler.resource;

/** A running sum of resources. It changes in place, so that keeping the books allocates nothing. */
public final class Tally {
    private final long[] amounts;

    public Tally(ResourceTypes types) {
        amounts = new long[types.count()];
    }

    public long get(int type) {
        return amounts[type];
    }

    public void add(Resources amount, long times) {
        for (int type = 0; type < amount.length(); type++) {
            amounts[type] += amount.get(type) * times;
        }
    }

    public boolean isNone() {
        for (long amount : amounts) {
            if (amount != 0) {
                return false;
            }
        }
        return true;
    }

    /** The largest fraction that this is of any of the first {@code types} types of which {@code whole} has some. */
    public double dominantShareOf(Resources whole, int types) {
        double share = 0;
        for (int type = 0; type < types; type++) {
            if (whole.get(type) > 0) {
                share = Math.max(share, (double) amounts[type] / whole.get(type));
            }
        }
        return share;
    }

    public Resources value() {
        return Resources.of(amounts);
    }
}
