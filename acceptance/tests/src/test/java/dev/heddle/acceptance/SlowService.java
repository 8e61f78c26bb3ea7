package dev.heddle.acceptance;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.Executors;
import java.util.concurrent.locks.LockSupport;

/** A service that knows nothing of Heddle. It accepts a request at once, and answers it with its greeting seconds later. */
final class SlowService {
    private static final Duration WORK = Duration.ofSeconds(2);

    private int working;
    private boolean isDraining;

    /** The arguments are its address, its port, and the file that holds its greeting. */
    public static void main(String[] arguments) throws IOException {
        byte[] greeting = Files.readAllBytes(Path.of(arguments[2]));
        SlowService service = new SlowService();
        HttpServer server = HttpServer.create(new InetSocketAddress(arguments[0], Integer.parseInt(arguments[1])), 0);
        server.setExecutor(Executors.newCachedThreadPool());
        server.createContext("/work", exchange -> service.work(exchange, greeting));
        server.createContext("/state", service::state);
        server.start();
    }

    private void work(HttpExchange exchange, byte[] greeting) throws IOException {
        if (!admit()) {
            exchange.sendResponseHeaders(503, -1);
            return;
        }
        try (exchange) {
            exchange.sendResponseHeaders(200, 0);
            exchange.getResponseBody().flush();
            LockSupport.parkNanos(WORK.toNanos());
            exchange.getResponseBody().write(greeting);
        } finally {
            synchronized (this) {
                working--;
            }
        }
    }

    private synchronized boolean admit() {
        working += isDraining ? 0 : 1;
        return !isDraining;
    }

    private synchronized void state(HttpExchange exchange) throws IOException {
        try (exchange) {
            isDraining |= new String(exchange.getRequestBody().readAllBytes(), UTF_8).equals("\"SHUTTING_DOWN\"");
            exchange.sendResponseHeaders(200, 0);
            exchange.getResponseBody().write(String.valueOf(working).getBytes(UTF_8));
        }
    }
}
