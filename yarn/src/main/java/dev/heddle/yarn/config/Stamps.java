package dev.heddle.yarn.config;

/**
 * The milliseconds that one giver of application ids may put in them. YARN takes the moment of a manager's start, which two managers that
 * are started together can share. So the givers of a site take the milliseconds in turn.
 *
 * @param turn counts from 0
 */
public record Stamps(int turn, int turns) {
    /** For a manager that knows of no other. */
    public static final Stamps ALL = new Stamps(0, 1);

    /** The first that is not earlier. */
    public long from(long millis) {
        return millis + Math.floorMod(turn - millis, turns);
    }
}
