package dev.heddle.fleet.provider;

import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.fleet.repository.Document;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LocalProviderTest extends ProviderContract {
    /** Stands in for a host. It leaves a daemon behind, as a start script does. */
    private static final List<String> HOST =
            List.of("sh", "-c", "(setsid sleep 120 & echo $! >daemon); exec sleep 120", "host");

    @TempDir
    Path folder;

    @Override
    protected Provider provider() {
        return new LocalProvider(folder.resolve("own"), "ticket", HOST);
    }

    @Override
    protected Provider neighbour() {
        return new LocalProvider(folder.resolve("other"), "ticket", HOST);
    }

    @Override
    protected void takeAway(String id) throws IOException {
        Files.createFile(folder.resolve("own").resolve(id).resolve("leaving"));
    }

    @AfterEach
    void removeAll() {
        Stream.of(provider(), neighbour())
                .forEach(group -> group.list().forEach(machine -> group.remove(machine.id())));
    }

    @Test
    void noMachineStartsBeforeItIsRecorded() {
        Provider provider = new LocalProvider(
                folder.resolve("own"),
                "ticket",
                List.of("sh", "-c", "test -e process; echo $? >recorded; exec sleep 120", "host"));
        provider.growTo(8);
        assertThat(provider.list()).hasSize(8).allSatisfy(machine -> {
            Path recorded = folder.resolve("own").resolve(machine.id()).resolve("recorded");
            Awaitility.await().until(() -> recorded.toFile().length() > 0);
            assertThat(recorded).hasContent("0");
        });
    }

    @Test
    void aMachineWhoseProcessEndsIsLostWithAllThatItStarted() throws IOException {
        provider().growTo(1);
        Path machine = folder.resolve("own").resolve(provider().list().get(0).id());
        Awaitility.await().until(() -> machine.resolve("daemon").toFile().length() > 0);
        Path daemon =
                Path.of("/proc", Files.readString(machine.resolve("daemon")).strip(), "cwd");
        assertThat(Files.exists(daemon)).isTrue();

        ProcessHandle.of(Document.read(Files.readString(machine.resolve("process")), LocalProvider.Started.class, "")
                        .pid())
                .orElseThrow()
                .destroyForcibly();

        Awaitility.await().until(() -> provider().list().isEmpty() && !Files.exists(daemon));
        assertThat(machine).doesNotExist();
    }
}
