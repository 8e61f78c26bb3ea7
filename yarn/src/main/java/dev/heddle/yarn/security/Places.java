package dev.heddle.yarn.security;

import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;

/** Room for so many of something at once, of which one user can take only a part. Any thread may call it. */
public final class Places {
    /** Which limit has been reached. */
    public enum Full {
        FOR_USER,
        FOR_ALL
    }

    /** To be closed once. */
    public interface Place extends AutoCloseable {
        @Override
        void close();
    }

    private final int most;
    private final int mostForUser;
    private final Map<String, Integer> byUser = new HashMap<>();
    private int taken;

    public Places(int most, int mostForUser) {
        this.most = most;
        this.mostForUser = mostForUser;
    }

    /** Never waits. */
    public synchronized <E extends Exception> Place take(String user, Function<Full, E> refusal) throws E {
        if (taken >= most) {
            throw refusal.apply(Full.FOR_ALL);
        }
        if (byUser.getOrDefault(user, 0) >= mostForUser) {
            throw refusal.apply(Full.FOR_USER);
        }
        taken++;
        byUser.merge(user, 1, Integer::sum);
        return () -> release(user);
    }

    private synchronized void release(String user) {
        taken--;
        byUser.computeIfPresent(user, (name, count) -> count == 1 ? null : count - 1);
    }
}
