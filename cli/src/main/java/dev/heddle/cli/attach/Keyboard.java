package dev.heddle.cli.attach;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.heddle.cli.shell.Failure;
import java.io.IOException;
import java.util.Optional;
import java.util.stream.Stream;

/** The terminal on standard input. Java can neither set nor measure one, so {@code stty} does. */
final class Keyboard {
    record Size(int columns, int rows) {}

    private final String settings;

    private Keyboard(String settings) {
        this.settings = settings;
    }

    /** Nothing if standard input is a pipe or a file. */
    static Optional<Keyboard> find() throws IOException {
        return stty("-g").map(Keyboard::new);
    }

    /** Passes every key on as it is, until the result is closed. */
    AutoCloseable makeRaw() throws IOException {
        if (stty("raw", "-echo", "-iexten").isEmpty()) {
            throw new Failure("stty cannot put this terminal in raw mode.");
        }
        return () -> stty(settings);
    }

    /** Nothing for a terminal that does not know its size. */
    Optional<Size> size() throws IOException {
        return stty("size")
                .filter(text -> text.matches("[1-9]\\d{0,3} [1-9]\\d{0,3}"))
                .map(text -> text.split(" ", 2))
                .map(figures -> new Size(Integer.parseInt(figures[1]), Integer.parseInt(figures[0])));
    }

    private static Optional<String> stty(String... arguments) throws IOException {
        Process stty = new ProcessBuilder(
                        Stream.concat(Stream.of("stty"), Stream.of(arguments)).toList())
                .redirectInput(ProcessBuilder.Redirect.INHERIT)
                .redirectError(ProcessBuilder.Redirect.DISCARD)
                .start();
        String said = new String(stty.getInputStream().readAllBytes(), UTF_8).strip();
        return stty.onExit().join().exitValue() == 0 ? Optional.of(said) : Optional.empty();
    }
}
