package dev.heddle.manager;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** A real PostgreSQL server on loopback, from the machine's own installation. */
final class Postgres {
    private static final Path DEBIANS = Path.of("/usr/lib/postgresql");

    private final Path programs;
    private final Path data;
    private final int port;
    private int databases;

    /** The folder must be one that another user can reach, since the server refuses to run as root. */
    Postgres(Path folder) throws Exception {
        programs = Stream.concat(
                        Stream.of(System.getenv("PATH").split(":")).map(Path::of),
                        Stream.ofNullable(DEBIANS.toFile().listFiles())
                                .flatMap(Stream::of)
                                .map(version -> version.toPath().resolve("bin")))
                .filter(bin -> Files.isExecutable(bin.resolve("initdb")))
                .findFirst()
                .orElse(null);
        assumeTrue(programs != null, "PostgreSQL's server is not installed");
        data = folder.resolve("data");
        Files.setPosixFilePermissions(folder, PosixFilePermissions.fromString("rwxrwxrwx"));
        port = Site.freePort();

        run("initdb", "-U", "heddle", "-A", "trust", "-E", "UTF8", "--locale", "C", "--no-sync");
        start();
    }

    String newDatabase() throws SQLException {
        String server = "jdbc:postgresql://127.0.0.1:" + port + "/";
        try (Connection admin = DriverManager.getConnection(server + "postgres?user=heddle")) {
            admin.createStatement().execute("CREATE DATABASE history" + ++databases);
        }
        return server + "history" + databases + "?user=heddle&password=sesame";
    }

    void start() throws Exception {
        run("pg_ctl", "start", "-l", data + "/log", "-o", "-h 127.0.0.1 -p %d -k %s -F".formatted(port, data));
    }

    void stop() throws Exception {
        run("pg_ctl", "stop", "-m", "fast");
    }

    private void run(String program, String... arguments) throws Exception {
        List<String> command = new ArrayList<>(
                System.getProperty("user.name").equals("root")
                        ? List.of("setpriv", "--reuid=nobody", "--regid=nogroup", "--clear-groups")
                        : List.of());
        command.addAll(List.of(programs.resolve(program).toString(), "-D", data.toString()));
        command.addAll(List.of(arguments));
        Process process = new ProcessBuilder(command)
                .directory(data.getParent().toFile())
                .redirectErrorStream(true)
                .start();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        assertThat(process.waitFor()).as(output).isZero();
    }
}
