package dev.heddle.cli.shell;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import dev.heddle.api.Json;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;

/** One of a command's two output streams. Whatever is printed as text goes through {@link Escapes}. */
public final class Terminal {
    public static final Terminal OUT =
            new Terminal(new FileOutputStream(FileDescriptor.out), Boolean.getBoolean("heddle.stdout.tty"));
    public static final Terminal ERR =
            new Terminal(new FileOutputStream(FileDescriptor.err), Boolean.getBoolean("heddle.stderr.tty"));

    /** Nobody reads the stream any more, as after {@code | head}. */
    public static final class ClosedException extends RuntimeException {
        private static final long serialVersionUID = 1;

        ClosedException(IOException cause) {
            super(cause);
        }
    }

    private final OutputStream stream;
    private final boolean isScreen;

    public Terminal(OutputStream stream, boolean isScreen) {
        this.stream = stream;
        this.isScreen = isScreen;
    }

    /** Whether a person watches the stream. Java 17 cannot tell, so the launcher does. */
    public boolean isScreen() {
        return isScreen;
    }

    public void print(String text) {
        write(Escapes.lines(text).getBytes(UTF_8));
    }

    public void println(String text) {
        print(text + "\n");
    }

    public void printJson(Object value) {
        try {
            String json = Json.MAPPER
                    .writerWithDefaultPrettyPrinter()
                    .with(JsonWriteFeature.ESCAPE_NON_ASCII)
                    .writeValueAsString(value);
            println(json.replace("\177", "\\u007f")); // The one control character that Jackson leaves in.
        } catch (JsonProcessingException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Passes bytes on as they are. */
    public void write(byte[] bytes) {
        try {
            stream.write(bytes);
        } catch (IOException e) {
            throw new ClosedException(e);
        }
    }
}
