package dev.heddle.acceptance;

import static dev.heddle.acceptance.TestCluster.eventually;

import java.io.IOException;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** One ZooKeeper server on loopback, from the installation's own jars. */
final class ZooKeeper {
    private ZooKeeper() {}

    /** Returns once it listens. It finds what an earlier one left in the folder. */
    static Program start(Path folder, int port) throws IOException {
        Path config = Files.writeString(folder.resolve("zoo.cfg"), """
                dataDir=%s
                clientPortAddress=127.0.0.1
                clientPort=%d
                tickTime=500
                admin.enableServer=false
                """.formatted(folder.resolve("zookeeper"), port));
        List<?> classPath = List.of(Checkout.INSTALLATION.resolve("lib/*"));
        Program server = Program.start(
                folder,
                "zookeeper",
                Map.of(),
                Checkout.java(folder, classPath, "org.apache.zookeeper.server.ZooKeeperServerMain", config));
        eventually().ignoreExceptions().untilAsserted(() -> new Socket("127.0.0.1", port).close());
        return server;
    }
}
