package dev.heddle.cli.shell;

/** Paces a polling loop: quick just after news, and once a second when there has long been none. For one thread. */
public final class Backoff {
    private static final long SHORTEST_MILLIS = 50;
    private static final long LONGEST_MILLIS = 1_000;

    private long millis = SHORTEST_MILLIS;

    public void pause(boolean hadNews) throws InterruptedException {
        millis = hadNews ? SHORTEST_MILLIS : Math.min(LONGEST_MILLIS, millis + millis / 16);
        Thread.sleep(millis);
    }
}
