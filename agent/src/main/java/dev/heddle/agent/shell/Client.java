package dev.heddle.agent.shell;

import dev.heddle.yarn.shell.Farewell;
import java.io.IOException;
import java.nio.ByteBuffer;

/** Whoever sits at a shell. */
public interface Client {
    /** Blocks until the network has taken the bytes, so that a slow client slows the shell. */
    void send(ByteBuffer output) throws IOException;

    /** Asks for a sign of life, and does not block. */
    void ping();

    void close(Farewell farewell);
}
