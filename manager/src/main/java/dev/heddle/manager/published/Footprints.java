package dev.heddle.manager.published;

import dev.heddle.cluster.id.ApplicationKey;
import dev.heddle.scheduler.queue.Governed;
import dev.heddle.scheduler.reason.RefusedException;
import dev.heddle.yarn.security.UserLimits;
import java.util.HashMap;
import java.util.Map;

/** How many live applications each user has, and how large their submissions are together. Only the writer calls it. */
public final class Footprints {
    private record Footprint(String user, long bytes) {}

    private record Total(int applications, long bytes) {
        static final Total NONE = new Total(0, 0);

        Total plus(Total other) {
            return new Total(applications + other.applications, bytes + other.bytes);
        }
    }

    private final Map<ApplicationKey, Footprint> live = new HashMap<>();
    private final Map<String, Total> byUser = new HashMap<>();

    /** Counts one more submission of this size, or refuses it if the user would then be past a limit. */
    public void admit(ApplicationKey id, String user, long bytes, UserLimits limits) {
        Governed<Integer> applications = limits.applications();
        Governed<Integer> mib = limits.launchMib();
        Total total = byUser.getOrDefault(user, Total.NONE);
        if (total.applications() >= applications.value()) {
            throw new RefusedException(
                    RefusedException.Code.OVER_LIMIT,
                    "User %s has %d applications that have not ended, which is the limit. Wait for one to end, or raise %s."
                            .formatted(user, total.applications(), applications.setting()));
        } else if (total.bytes() + bytes > (long) mib.value() << 20) {
            throw new RefusedException(
                    RefusedException.Code.OVER_LIMIT,
                    "The submissions of user %s would pass the limit of %d MiB together. Send less in the launch context, wait for an application to end, or raise %s."
                            .formatted(user, mib.value(), mib.setting()));
        }
        add(id, user, bytes);
    }

    /** An application counts once, however often it is added. */
    void add(ApplicationKey id, String user, long bytes) {
        if (live.putIfAbsent(id, new Footprint(user, bytes)) == null) {
            byUser.merge(user, new Total(1, bytes), Total::plus);
        }
    }

    public void remove(ApplicationKey id) {
        Footprint gone = live.remove(id);
        if (gone != null
                && byUser.merge(gone.user(), new Total(-1, -gone.bytes()), Total::plus)
                        .equals(Total.NONE)) {
            byUser.remove(gone.user());
        }
    }
}
