package dev.heddle.yarn.config;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_16BE;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.Charset;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Turns an XML file into text, however an editor saved it. Stateless. */
public final class TextFile {
    /** Room for ten thousand queues with a dozen settings each. */
    public static final int MAX_BYTES = 32 << 20;

    private static final Pattern DECLARED_ENCODING = Pattern.compile("\\s*<\\?xml[^>]*encoding\\s*=\\s*[\"']([^\"']*)");

    private TextFile() {}

    /** The file's text with no byte order mark, or nothing if there is no such file. */
    public static Optional<String> read(Path file) {
        if (Files.notExists(file) && !Files.isSymbolicLink(file)) {
            return Optional.empty();
        }
        if (Files.exists(file) && !Files.isRegularFile(file)) {
            throw new ConfigException(Location.of(file), "this is not a regular file. Put an XML file in its place.");
        }
        byte[] bytes;
        try (InputStream in = Files.newInputStream(file)) {
            bytes = in.readNBytes(MAX_BYTES + 1);
        } catch (AccessDeniedException e) {
            throw new ConfigException(Location.of(file), "permission denied. Make the file readable by this user.");
        } catch (IOException e) {
            throw new ConfigException(
                    Location.of(file), "cannot be read (" + e + "). Restore the file, or what it links to.");
        }
        if (bytes.length > MAX_BYTES) {
            throw new ConfigException(
                    Location.of(file),
                    "the file is over the limit of %d MiB. Check that it is the right file."
                            .formatted(MAX_BYTES >> 20));
        }
        String text = new String(bytes, charsetOf(file, bytes));
        return Optional.of(text.startsWith("\uFEFF") ? text.substring(1) : text);
    }

    private static Charset charsetOf(Path file, byte[] bytes) {
        String head = new String(bytes, 0, Math.min(bytes.length, 200), ISO_8859_1);
        if (head.startsWith("\u00FE\u00FF") || head.startsWith("\u00FF\u00FE")) {
            return UTF_16;
        }
        if (head.startsWith("<\0") || head.startsWith("\0<")) {
            return head.charAt(0) == '<' ? UTF_16LE : UTF_16BE;
        }
        Matcher declared = DECLARED_ENCODING.matcher(head);
        if (!declared.lookingAt()) {
            return UTF_8;
        }
        try {
            // The declaration was legible one byte at a time, so a claim of UTF-16 is left over from another editor.
            Charset charset = Charset.forName(declared.group(1));
            return charset.name().startsWith("UTF-") ? UTF_8 : charset;
        } catch (IllegalArgumentException e) {
            throw new ConfigException(
                    new Location(file.toString(), 1),
                    "the encoding %s is unknown. Save the file as UTF-8 and declare that."
                            .formatted(Problem.quote(declared.group(1))));
        }
    }
}
