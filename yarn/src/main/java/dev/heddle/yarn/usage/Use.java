package dev.heddle.yarn.usage;

/** What one container, or several together, use now. Rates are in bytes a second. Any figure may be {@link #UNKNOWN}. */
public record Use(long memoryMib, long milliCores, long diskRead, long diskWrite, long networkIn, long networkOut) {
    public static final long UNKNOWN = -1;
    public static final Use NOT_MEASURED = new Use(UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN);

    /** Adds what is known. A sum is unknown only if all of its parts are. */
    public Use plus(Use other) {
        return new Use(
                add(memoryMib, other.memoryMib),
                add(milliCores, other.milliCores),
                add(diskRead, other.diskRead),
                add(diskWrite, other.diskWrite),
                add(networkIn, other.networkIn),
                add(networkOut, other.networkOut));
    }

    private static long add(long one, long other) {
        return one < 0 || other < 0 ? Math.max(one, other) : one + other;
    }
}
