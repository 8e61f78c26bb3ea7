package dev.heddle.yarn.config;

/**
 * A place in a configuration file.
 *
 * @param line counted from 1, or 0 when the whole file is meant
 */
public record Location(String file, int line) {
    /** The file as a whole. */
    public static Location of(Object file) {
        return new Location(file.toString(), 0);
    }

    @Override
    public String toString() {
        return line == 0 ? file : file + ":" + line;
    }
}
