package dev.heddle.sim.rpc;

import dev.heddle.sim.SimulationException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.PriorityQueue;
import java.util.SplittableRandom;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Sockets and timers. It has no thread: everything happens inside {@link #runUntil}, on the caller's. */
public final class Loop implements AutoCloseable {
    private static final long NANOS_PER_MILLI = 1_000_000;

    private record Timer(long dueNanos, Runnable action) implements Comparable<Timer> {
        @Override
        public int compareTo(Timer other) {
            return Long.compare(dueNanos, other.dueNanos);
        }
    }

    // Shared, so that an idle connection holds no buffer.
    final ByteBuffer input = ByteBuffer.allocate(256 << 10);
    final Encoder output = new Encoder();

    private final Selector selector;
    private final PriorityQueue<Timer> timers = new PriorityQueue<>();
    private final Deque<Connection> unflushed = new ArrayDeque<>();
    private final SplittableRandom random;
    private final long originNanos = System.nanoTime();
    private @Nullable SimulationException failure;

    public Loop(long seed) {
        random = new SplittableRandom(seed);
        try {
            selector = Selector.open();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public long nanos() {
        return System.nanoTime() - originNanos;
    }

    public SplittableRandom random() {
        return random;
    }

    public void at(long dueNanos, Runnable action) {
        timers.add(new Timer(dueNanos, action));
    }

    public void after(Duration delay, Runnable action) {
        at(nanos() + delay.toNanos(), action);
    }

    /**
     * Returns whether {@code done} came true in time.
     *
     * @throws SimulationException the first that a callback has thrown. The others have been served all the same.
     */
    public boolean runUntil(BooleanSupplier done, Duration limit) {
        boolean inTime = drain(() -> failure != null || done.getAsBoolean(), limit);
        if (failure != null) {
            throw failure;
        }
        return inTime;
    }

    /** Like {@link #runUntil}, but goes on whatever fails. */
    public boolean drain(BooleanSupplier done, Duration limit) {
        long deadline = nanos() + limit.toNanos();
        while (true) {
            long now = nanos();
            while (!timers.isEmpty() && timers.element().dueNanos() <= now) {
                guard(timers.remove().action());
            }
            while (!unflushed.isEmpty()) {
                guard(unflushed.remove()::flush);
            }
            if (done.getAsBoolean()) {
                return true;
            }
            if (now >= deadline) {
                return false;
            }
            select((timers.isEmpty()
                            ? deadline
                            : Math.min(deadline, timers.element().dueNanos()))
                    - nanos());
        }
    }

    /** Makes {@link #runUntil} look at its condition. Any thread may call this. */
    public void wake() {
        selector.wakeup();
    }

    @Override
    public void close() {
        List.copyOf(selector.keys()).forEach(key -> ((Connection) key.attachment()).close());
        try {
            selector.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    SelectionKey register(SocketChannel channel, Connection connection) throws IOException {
        return channel.configureBlocking(false).register(selector, SelectionKey.OP_CONNECT, connection);
    }

    /** Calls that are made in one turn share one write. */
    void flushSoon(Connection connection) {
        unflushed.add(connection);
    }

    void guard(Runnable callback) {
        try {
            callback.run();
        } catch (SimulationException e) {
            failure = Objects.requireNonNullElse(failure, e);
        }
    }

    private void select(long waitNanos) {
        Consumer<SelectionKey> serve = key -> guard(() -> ((Connection) key.attachment()).ready(key));
        try {
            if (waitNanos <= 0) {
                selector.selectNow(serve);
            } else {
                selector.select(serve, (waitNanos + NANOS_PER_MILLI - 1) / NANOS_PER_MILLI);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
