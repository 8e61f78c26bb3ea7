package dev.heddle.agent.shell;

import dev.heddle.agent.process.ContainerProcess;
import dev.heddle.agent.process.Guest;
import dev.heddle.agent.threads.Threads;
import dev.heddle.yarn.shell.Farewell;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One open shell. A thread of its own sends its output; any other may type, resize or end it. */
public final class Shell {
    private static final Logger LOG = LoggerFactory.getLogger(Shell.class);
    private static final Farewell CONTAINER_ENDED = Farewell.ended("The container has ended.");
    private static final int BUFFER_BYTES = 32 << 10;
    private static final Duration WATCH = Duration.ofMillis(500);
    private static final int WATCHES_PER_PING = 40;

    /** How long the end is put off, after the shell or its container has gone, for output that may be on its way. */
    private static final Duration LAST_OUTPUT = Duration.ofSeconds(2);

    private final ContainerProcess container;
    private final Guest guest;
    private final Line line;
    private final Client client;
    private final CompletableFuture<Farewell> end = new CompletableFuture<>();
    private volatile long activeNanos = System.nanoTime();
    private volatile boolean isSending;

    /** Decided as the shell exits, since its container may end while the last output is on its way. */
    private final CompletableFuture<Farewell> outcome;

    Shell(ContainerProcess container, Guest guest, Line line, Client client) {
        this.container = container;
        this.guest = guest;
        this.line = line;
        this.client = client;
        outcome = guest.leader()
                .onExit()
                .thenApply(leader -> container.isEnding() ? CONTAINER_ENDED : Farewell.exited(leader.exitValue()));
    }

    /** Calls back once, when the shell is over. */
    void start(Threads.Timer timer, Duration idleLimit, Consumer<Farewell> onEnd) {
        var unused = end.thenAccept(farewell -> {
            onEnd.accept(farewell);
            line.close();
            guest.tree().kill();
            client.close(farewell);
        });
        unused = guest.tree().exitCode().thenRun(this::touch);
        Threads.named("shell").newThread(this::sendOutput).start();
        watch(timer, idleLimit, 1);
    }

    private void sendOutput() {
        byte[] buffer = new byte[BUFFER_BYTES];
        try {
            for (int count = line.read(buffer); count >= 0; count = line.read(buffer)) {
                isSending = true;
                client.send(ByteBuffer.wrap(buffer, 0, count));
                touch();
                isSending = false;
            }
            var unused = guest.tree().exitCode().thenRun(this::exited);
        } catch (IOException | RuntimeException e) {
            end("The connection failed: " + e.getMessage());
        }
    }

    private void watch(Threads.Timer timer, Duration idleLimit, long round) {
        Duration quiet = Duration.ofNanos(System.nanoTime() - activeNanos);
        if (container.isEnding()) {
            // It may have started too late to be among the processes that the container's end killed.
            guest.tree().kill();
        }
        if (guest.tree().exitCode().isDone() && !isSending && quiet.compareTo(LAST_OUTPUT) > 0) {
            exited();
        } else if (container.isEnding() && isSending && quiet.compareTo(LAST_OUTPUT) > 0) {
            end.complete(CONTAINER_ENDED);
        } else if (quiet.compareTo(idleLimit) > 0) {
            end("The shell was closed after %d s with no input or output.".formatted(idleLimit.toSeconds()));
        } else if (!end.isDone()) {
            if (round % WATCHES_PER_PING == 0) {
                client.ping();
            }
            timer.after(WATCH, () -> watch(timer, idleLimit, round + 1));
        }
    }

    private void exited() {
        var unused = outcome.thenAccept(end::complete);
    }

    private void touch() {
        activeNanos = System.nanoTime();
    }

    /** Blocks while the shell takes no more, which is what slows the client. */
    public void type(byte[] input, int offset, int length) {
        give(() -> line.write(input, offset, length));
        touch();
    }

    public void resize(int columns, int rows) {
        give(() -> line.resize(columns, rows));
    }

    public void endInput() {
        give(line::endInput);
    }

    private interface Input {
        void give() throws IOException;
    }

    /** A shell that takes no input any more may still have output, and an exit status. */
    private static void give(Input input) {
        try {
            input.give();
        } catch (IOException e) {
            LOG.debug("A shell took no input", e);
        }
    }

    /** Hangs up, and kills all that the shell started. Only the first call counts. */
    public void end(String why) {
        end.complete(Farewell.ended(why));
    }
}
