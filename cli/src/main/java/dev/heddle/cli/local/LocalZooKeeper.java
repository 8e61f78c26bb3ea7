package dev.heddle.cli.local;

import dev.heddle.cli.shell.Failure;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Properties;
import org.apache.zookeeper.server.embedded.ExitHandler;
import org.apache.zookeeper.server.embedded.ZooKeeperServerEmbedded;

/** One ZooKeeper server in this process, on loopback. */
final class LocalZooKeeper {
    private static final Duration PATIENCE = Duration.ofSeconds(30);

    private LocalZooKeeper() {}

    static AutoCloseable start(Path folder, int port) throws IOException {
        Properties settings = new Properties();
        settings.putAll(Map.of(
                "clientPortAddress", Ports.HOST,
                "clientPort", String.valueOf(port),
                "admin.enableServer", "false",
                "autopurge.purgeInterval", "1",
                "tickTime", "500",
                "maxSessionTimeout", "600000"));
        try {
            ZooKeeperServerEmbedded server = ZooKeeperServerEmbedded.builder()
                    .baseDir(Files.createDirectories(folder))
                    .configuration(settings)
                    .exitHandler(ExitHandler.LOG_ONLY)
                    .build();
            server.start(PATIENCE.toMillis());
            return server;
        } catch (Exception e) {
            throw new IOException("ZooKeeper did not start in %s: %s".formatted(folder, Failure.messageOf(e)), e);
        }
    }
}
