package dev.heddle.agent.shell;

import java.io.IOException;

/** What a shell reads from and writes to. One thread reads, one writes, and any may close it. */
interface Line {
    /** Blocks until the shell has written something. Returns -1 once nothing can write any more. */
    int read(byte[] buffer) throws IOException;

    /** Blocks while the shell's input is full. */
    void write(byte[] input, int offset, int length) throws IOException;

    void resize(int columns, int rows) throws IOException;

    void endInput() throws IOException;

    void close();
}
