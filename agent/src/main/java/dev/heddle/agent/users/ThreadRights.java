package dev.heddle.agent.users;

import static java.util.Objects.requireNonNull;

import com.sun.jna.Library;
import com.sun.jna.Native;
import java.io.IOException;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * Gives the calling thread, and no other, a user's rights over files, as a file server does. The kernel then checks every
 * step of every path, so no link and no race can lead to a file that the user could not reach. A helper process for each user
 * would do the same, at the price of a JVM each.
 */
final class ThreadRights {
    interface Step<T> {
        T run() throws IOException;
    }

    /** What is needed of the C library. */
    public interface Libc extends Library {
        int setfsuid(int uid);

        int setfsgid(int gid);

        long syscall(long number, Object... arguments);
    }

    /** The library's own {@code setgroups} would change every thread. */
    private static final Map<String, Long> SETGROUPS =
            Map.of("amd64", 116L, "aarch64", 159L, "riscv64", 159L, "ppc64le", 81L, "s390x", 206L);

    private final Libc libc = Native.load("c", Libc.class);
    private final long setgroups =
            requireNonNull(SETGROUPS.get(System.getProperty("os.arch")), "this processor is not supported");

    <T> T as(Identity user, Step<T> step) throws IOException {
        try {
            become(user);
            return step.run();
        } finally {
            become(Identity.ROOT);
        }
    }

    /** Neither call reports failure. Each returns the former id, so asking twice shows whether it took. */
    private void become(Identity user) throws IOException {
        int[] groups = IntStream.concat(
                        IntStream.of(user.gid()), user.groups().stream().mapToInt(Integer::intValue))
                .toArray();
        libc.setfsgid(user.gid());
        libc.setfsuid(user.uid());
        if (libc.syscall(setgroups, groups.length, groups) != 0
                || libc.setfsgid(user.gid()) != user.gid()
                || libc.setfsuid(user.uid()) != user.uid()) {
            throw new IOException("the agent cannot take the rights of user " + user.uid());
        }
    }
}
