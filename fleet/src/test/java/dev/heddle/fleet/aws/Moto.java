package dev.heddle.fleet.aws;

import static java.time.Duration.ofMinutes;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.awaitility.Awaitility;

/** A moto server on loopback. */
record Moto(Process process, int port) implements AutoCloseable {
    /** Skips the test where moto is not installed. */
    static Moto start(Path folder) throws IOException {
        assumeTrue(
                Stream.of(System.getenv("PATH").split(":"))
                        .anyMatch(each -> Files.isExecutable(Path.of(each, "moto_server"))),
                "moto_server is not on the PATH");
        Path log = folder.resolve("moto.log");
        ProcessBuilder builder = new ProcessBuilder("moto_server", "-H", "127.0.0.1", "-p", "0")
                .redirectErrorStream(true)
                .redirectOutput(log.toFile());
        builder.environment()
                .putAll(Map.of("AWS_EC2_METADATA_DISABLED", "true", "MOTO_EC2_LOAD_DEFAULT_AMIS", "false"));
        Process process = builder.start();
        Pattern listening = Pattern.compile("Running on http://127.0.0.1:(\\d+)\\s");
        try {
            return new Moto(
                    process,
                    Integer.parseInt(Awaitility.await()
                            .atMost(ofMinutes(2))
                            .until(() -> listening.matcher(Files.readString(log)), Matcher::find)
                            .group(1)));
        } catch (RuntimeException e) {
            process.destroyForcibly();
            throw e;
        }
    }

    Account account() {
        return QueryServer.account(QueryServer.values(port));
    }

    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }
}
