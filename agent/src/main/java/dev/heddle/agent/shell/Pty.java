package dev.heddle.agent.shell;

import com.sun.jna.Library;
import com.sun.jna.Native;
import com.sun.jna.Platform;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.LongSupplier;

/** The agent's end of a pseudo-terminal. Closing it hangs up on the shell. */
final class Pty implements Line {
    /** What is needed of the C library. */
    public interface Libc extends Library {
        int open(String path, int flags, Object... mode);

        int unlockpt(int descriptor);

        int ioctl(int descriptor, long request, Object... argument);

        int poll(byte[] descriptors, long count, int millis);

        long read(int descriptor, byte[] buffer, long length);

        long write(int descriptor, byte[] buffer, long length);

        int close(int descriptor);
    }

    private static final Libc LIBC = Native.load("c", Libc.class);

    /** {@code O_RDWR}, {@code O_NOCTTY}, {@code O_NONBLOCK} and {@code O_CLOEXEC}. */
    private static final int FLAGS = 0x2 | 0x100 | 0x800 | 0x80000;

    private static final long TIOCGPTN = Platform.isPPC() ? 0x40045430L : 0x80045430L;
    private static final long TIOCSWINSZ = Platform.isPPC() ? 0x80087467L : 0x5414L;
    private static final short POLLIN = 1;
    private static final short POLLOUT = 4;
    private static final int EINTR = 4;
    private static final int EIO = 5;
    private static final int EAGAIN = 11;
    private static final int POLL_MILLIS = 200;
    private static final byte CONTROL_D = 4;

    private final int descriptor;

    /** A closed descriptor's number is soon another file's, so closing waits for the calls that use it. */
    private final ReadWriteLock use = new ReentrantReadWriteLock(true);

    private boolean isClosed;

    Pty() throws IOException {
        descriptor = LIBC.open("/dev/ptmx", FLAGS);
        if (descriptor < 0) {
            throw failure("open /dev/ptmx");
        }
    }

    /** Returns the shell's end. Programs open it again by its name, so it must be its user's own. */
    Path giveTo(int uid) throws IOException {
        int[] number = new int[1];
        if (LIBC.ioctl(descriptor, TIOCGPTN, number) != 0 || LIBC.unlockpt(descriptor) != 0) {
            throw failure("unlock a terminal");
        }
        Path device = Path.of("/dev/pts/" + number[0]);
        Files.setPosixFilePermissions(device, PosixFilePermissions.fromString("rw-------"));
        Files.setAttribute(device, "unix:uid", uid);
        return device;
    }

    @Override
    public int read(byte[] buffer) throws IOException {
        return transfer(POLLIN, () -> LIBC.read(descriptor, buffer, buffer.length));
    }

    @Override
    public void write(byte[] input, int offset, int length) throws IOException {
        for (int at = offset; at < offset + length; ) {
            byte[] rest = Arrays.copyOfRange(input, at, offset + length);
            int written = transfer(POLLOUT, () -> LIBC.write(descriptor, rest, rest.length));
            if (written < 0) {
                throw new IOException("the terminal is closed");
            }
            at += written;
        }
    }

    /** Returns -1 once either end is closed. */
    private int transfer(short event, LongSupplier call) throws IOException {
        byte[] watched = ByteBuffer.allocate(Long.BYTES)
                .order(ByteOrder.nativeOrder())
                .putInt(descriptor)
                .putShort(event)
                .array();
        while (true) {
            use.readLock().lock();
            try {
                if (isClosed) {
                    return -1;
                }
                boolean isReady = LIBC.poll(watched, 1, POLL_MILLIS) > 0;
                if (!isReady) {
                    continue;
                }
                long count = call.getAsLong();
                int error = Native.getLastError();
                if (count > 0) {
                    return (int) count;
                }
                if (count == 0 || error == EIO) {
                    return -1;
                }
                if (error != EAGAIN && error != EINTR) {
                    throw failure("use the terminal");
                }
            } finally {
                use.readLock().unlock();
            }
        }
    }

    @Override
    public void resize(int columns, int rows) throws IOException {
        use.readLock().lock();
        try {
            if (!isClosed
                    && LIBC.ioctl(descriptor, TIOCSWINSZ, new short[] {(short) rows, (short) columns, 0, 0}) != 0) {
                throw failure("resize the terminal");
            }
        } finally {
            use.readLock().unlock();
        }
    }

    @Override
    public void endInput() throws IOException {
        write(new byte[] {CONTROL_D}, 0, 1);
    }

    @Override
    public void close() {
        use.writeLock().lock();
        try {
            if (!isClosed) {
                isClosed = true;
                LIBC.close(descriptor);
            }
        } finally {
            use.writeLock().unlock();
        }
    }

    private static IOException failure(String action) {
        return new IOException("cannot %s (errno %d)".formatted(action, Native.getLastError()));
    }
}
