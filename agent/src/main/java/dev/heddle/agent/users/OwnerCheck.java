package dev.heddle.agent.users;

import com.sun.jna.LastErrorException;
import com.sun.jna.Library;
import com.sun.jna.Native;
import java.io.File;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** Holds one file while its owner is checked and it is opened, so that no link and no rename can put another in its place. */
public final class OwnerCheck implements AutoCloseable {
    /** {@code O_PATH | O_CLOEXEC}: the file is held without being opened, so a pipe cannot block the call. */
    private static final int HOLD = 0x200000 | 0x80000;

    private static final int NOT_HELD = -1;

    private static volatile @Nullable Libc libc;

    /** What is needed of the C library. */
    public interface Libc extends Library {
        int open(String path, int flags) throws LastErrorException;

        int close(int descriptor);
    }

    private final File file;
    private final int descriptor;

    private OwnerCheck(File file, int descriptor) {
        this.file = file;
        this.descriptor = descriptor;
    }

    /** Until this is called every file passes: containers that run under the agent's account can read all that it can. */
    static void enforce() {
        libc = Native.load("c", Libc.class);
    }

    /** Fails unless this is a plain file of that user's. With no user named, any file passes. */
    public static OwnerCheck of(File file, @Nullable String owner) throws IOException {
        Libc system = libc;
        if (system == null || owner == null) {
            return new OwnerCheck(file, NOT_HELD);
        }
        OwnerCheck held;
        try {
            int descriptor = system.open(file.getPath(), HOLD);
            held = new OwnerCheck(new File("/proc/self/fd/" + descriptor), descriptor);
        } catch (LastErrorException e) {
            throw new FileNotFoundException(file + ": " + e.getMessage());
        }
        try {
            Path path = held.file.toPath();
            if (!Files.isRegularFile(path) || !Files.getOwner(path).getName().equals(owner)) {
                throw new IOException("%s is not a plain file of %s's".formatted(file, owner));
            }
            return held;
        } catch (IOException e) {
            held.close();
            throw e;
        }
    }

    /** Leads to the file that was checked, until this is closed. */
    public File file() {
        return file;
    }

    @Override
    public void close() {
        Libc system = libc;
        if (system != null && descriptor != NOT_HELD) {
            system.close(descriptor);
        }
    }
}
