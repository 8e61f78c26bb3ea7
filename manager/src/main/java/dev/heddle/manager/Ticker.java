package dev.heddle.manager;

import dev.heddle.cluster.Command;
import dev.heddle.manager.nodes.NodeSessions;
import dev.heddle.manager.nodes.Pace;
import dev.heddle.manager.writer.Lane;
import dev.heddle.manager.writer.Threads;
import dev.heddle.manager.writer.Writer;
import java.util.function.IntSupplier;

/** Gives the core its tick, and sets the pace of heartbeats by how busy the manager was. One thread runs it, once a second. */
final class Ticker implements Runnable {
    /** This many heartbeats waiting for a handler mean that the port can do no more. */
    private static final double FULL_BACKLOG = 100;

    private final Writer writer;
    private final NodeSessions nodes;
    private final Pace pace;
    private final IntSupplier backlog;
    private long lastNanos = System.nanoTime();
    private long lastBusyNanos;

    Ticker(Writer writer, NodeSessions nodes, Pace pace, IntSupplier backlog) {
        this.writer = writer;
        this.nodes = nodes;
        this.pace = pace;
        this.backlog = backlog;
        lastBusyNanos = writer.busyNanos();
    }

    /** Waits for the tick, so that ticks never pile up behind a busy writer. */
    @Override
    public void run() {
        long nanos = System.nanoTime();
        long busyNanos = writer.busyNanos();
        pace.adjust(
                Math.max(
                        (double) (busyNanos - lastBusyNanos) / Math.max(1, nanos - lastNanos),
                        backlog.getAsInt() / FULL_BACKLOG),
                nodes.count());
        lastNanos = nanos;
        lastBusyNanos = busyNanos;
        Command tick = new Command.Tick(nodes.silentFor(pace.silenceMillis(), Threads.steadyMillis()));
        Writer.await(writer.submit(Lane.OWN, core -> core.apply(tick).size()));
    }
}
