package dev.heddle.cli.local;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.ArrayList;
import java.util.List;

/** Finds free loopback ports. Each stays bound until all are chosen, so that none is given twice. For one thread. */
final class Ports implements AutoCloseable {
    static final String HOST = "127.0.0.1";

    private final List<ServerSocket> held = new ArrayList<>();

    String nextAddress() throws IOException {
        ServerSocket socket = new ServerSocket(0, 1, InetAddress.getAllByName(HOST)[0]);
        held.add(socket);
        return HOST + ":" + socket.getLocalPort();
    }

    @Override
    public void close() throws IOException {
        for (ServerSocket socket : held) {
            socket.close();
        }
    }
}
