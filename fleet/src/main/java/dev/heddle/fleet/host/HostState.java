package dev.heddle.fleet.host;

import dev.heddle.fleet.bundle.Release;
import java.util.SortedSet;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * What a host must know after a crash. Each step is written before it is taken.
 *
 * @param serial of the newest orders that it has seen
 * @param installed the last version that passed validation here
 * @param changingTo the version that may be partly installed, or started
 * @param startedOnBoot the machine's boot id when the service was started; empty while it may be down
 * @param files those that a version may have put there
 * @param drainingSinceMillis null unless the service has been told to drain
 */
record HostState(
        long serial,
        @Nullable Release installed,
        @Nullable Release changingTo,
        String startedOnBoot,
        SortedSet<String> files,
        @Nullable Long drainingSinceMillis) {
    static final HostState NEW = new HostState(0, null, null, "", new TreeSet<>(), null);

    HostState seen(long newer) {
        return new HostState(newer, installed, changingTo, startedOnBoot, files, drainingSinceMillis);
    }

    HostState stopping() {
        return new HostState(serial, installed, changingTo, "", files, null);
    }

    HostState changing(@Nullable Release release) {
        return new HostState(serial, installed, release, startedOnBoot, files, drainingSinceMillis);
    }

    HostState owning(SortedSet<String> paths) {
        return new HostState(serial, installed, changingTo, startedOnBoot, paths, drainingSinceMillis);
    }

    HostState started(@Nullable Release release, String boot) {
        return new HostState(serial, release, null, boot, files, null);
    }

    HostState draining(@Nullable Long since) {
        return new HostState(serial, installed, changingTo, startedOnBoot, files, since);
    }
}
