package dev.heddle.agent.shell;

import java.io.IOException;

/** For a script, whose bytes must pass unchanged, with no echo, no prompt and a true end. */
record Pipes(Process shell) implements Line {
    @Override
    public int read(byte[] buffer) throws IOException {
        return shell.getInputStream().read(buffer);
    }

    @Override
    public void write(byte[] input, int offset, int length) throws IOException {
        shell.getOutputStream().write(input, offset, length);
        shell.getOutputStream().flush();
    }

    @Override
    public void resize(int columns, int rows) {
        // A pipe has no size.
    }

    @Override
    public void endInput() throws IOException {
        shell.getOutputStream().close();
    }

    @Override
    public void close() {
        // Java closes them when the process ends. Doing so here would wait for a write that is blocked.
    }
}
