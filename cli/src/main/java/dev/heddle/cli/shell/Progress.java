package dev.heddle.cli.shell;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.time.Duration;

/** Says how far a long command has got: in place on a screen, and otherwise in a line now and then. */
public final class Progress implements AutoCloseable {
    private static final byte[] ERASE_LINE = "\r\033[K".getBytes(US_ASCII);

    private final Terminal terminal;
    private final long pauseNanos;
    private long shownNanos = System.nanoTime();

    public Progress(Terminal terminal) {
        this.terminal = terminal;
        pauseNanos = (terminal.isScreen() ? Duration.ofMillis(200) : Duration.ofSeconds(5)).toNanos();
    }

    public void show(String text) {
        if (System.nanoTime() - shownNanos >= pauseNanos) {
            shownNanos = System.nanoTime();
            close();
            terminal.print(terminal.isScreen() ? text : text + "\n");
        }
    }

    @Override
    public void close() {
        if (terminal.isScreen()) {
            terminal.write(ERASE_LINE);
        }
    }
}
