package dev.heddle.cli.local;

import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;

/** Finds free loopback ports. Each stays bound until all are chosen, so that none is given twice. For one thread. */
final class Ports implements AutoCloseable {
    static final String HOST = "127.0.0.1";

    /** Below the kernel's ephemeral range, from which any socket could take a port before its daemon has bound it. */
    private static final int FIRST = 20_000;

    private static final int END = 32_000;
    private static final int MAX_TRIES = 1000;

    private final List<ServerSocket> held = new ArrayList<>();

    String nextAddress() throws IOException {
        for (int tries = 1; ; tries++) {
            int port = ThreadLocalRandom.current().nextInt(FIRST, END);
            try {
                held.add(new ServerSocket(port, 1, InetAddress.getAllByName(HOST)[0]));
                return HOST + ":" + port;
            } catch (BindException taken) {
                if (tries == MAX_TRIES) {
                    throw taken;
                }
            }
        }
    }

    @Override
    public void close() throws IOException {
        for (ServerSocket socket : held) {
            socket.close();
        }
    }
}
