package dev.heddle.yarn.config;

import java.util.regex.Pattern;

/**
 * Something wrong in a configuration file. An error refuses the file; a warning does not.
 *
 * @param message the cause and the remedy, on one line
 */
public record Problem(Severity severity, Location location, String message) {
    private static final int MAX_QUOTED_CHARS = 120;
    private static final Pattern UNPRINTABLE = Pattern.compile("[\\p{Cc}\\p{Cf}\\p{Zl}\\p{Zp}]");

    /** Whether the file can be used despite the problem. */
    public enum Severity {
        ERROR,
        WARNING
    }

    public Problem {
        // Messages quote the file, and end up in terminals and logs.
        message = UNPRINTABLE
                .matcher(message)
                .replaceAll(found -> "\\\\u%04x".formatted(found.group().codePointAt(0)));
    }

    public static Problem error(Location location, String message) {
        return new Problem(Severity.ERROR, location, message);
    }

    public static Problem warning(Location location, String message) {
        return new Problem(Severity.WARNING, location, message);
    }

    /** A user's text for a message: in quotes, on one line, and cut short if it is long. */
    public static String quote(String text) {
        String line = text.strip().replaceAll("\\s+", " ");
        return '"' + (line.length() > MAX_QUOTED_CHARS ? line.substring(0, MAX_QUOTED_CHARS) + "..." : line) + '"';
    }

    public boolean isError() {
        return severity == Severity.ERROR;
    }

    @Override
    public String toString() {
        return location + ": " + message;
    }
}
