package dev.heddle.cli.local;

import java.io.IOException;
import java.util.concurrent.TimeUnit;

/** A process that ends with the command that started it. */
record Child(Process process) implements AutoCloseable {
    private static final int GRACE_SECONDS = 10;

    static Child start(ProcessBuilder builder) throws IOException {
        Process process = builder.redirectErrorStream(true).start();
        process.getOutputStream().close();
        return new Child(process);
    }

    @Override
    public void close() {
        process.destroy();
        process.onExit()
                .completeOnTimeout(process, GRACE_SECONDS, TimeUnit.SECONDS)
                .join();
        process.destroyForcibly().onExit().join();
    }
}
