package dev.heddle.manager;

import java.nio.file.Path;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;

class PostgresHistoryTest extends HistoryContract {
    @TempDir
    static Path serverFolder;

    private static Postgres server;

    @BeforeAll
    static void startServer() throws Exception {
        server = new Postgres(serverFolder);
    }

    @AfterAll
    static void stopServer() throws Exception {
        if (server != null) {
            server.stop();
        }
    }

    @Override
    String newDatabase() throws Exception {
        return server.newDatabase();
    }

    @Override
    void takeAway() throws Exception {
        server.stop();
    }

    @Override
    void bringBack() throws Exception {
        server.start();
    }
}
