package dev.heddle.agent.shipping;

import java.io.IOException;

/** Takes lines to their topic. For one thread. */
interface Sink {
    /** May return before the line has arrived. */
    void send(Line line) throws IOException;

    /** Returns only if every line that was sent has arrived. */
    void flush() throws IOException;
}
