package dev.heddle.fleet.config;

/**
 * A value as it was typed, and where.
 *
 * @param line 0 for one that no file sets
 */
public record Value(String value, String from, int line) {
    public String place() {
        return line == 0 ? from : from + ":" + line;
    }
}
