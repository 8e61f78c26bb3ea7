package dev.heddle.api;

import java.io.IOException;
import java.util.List;

/** Some whole lines of one log, without their ends. A very long line comes as several. */
public record LogLines(String container, String file, List<String> lines) {
    /** Takes lines as they are read. It throws when its reader has gone, which ends the reading. */
    public interface Sink {
        void accept(LogLines lines) throws IOException;

        /** Called after each round of reading, and so at least every few seconds while a quiet log is followed. */
        void flush() throws IOException;
    }
}
