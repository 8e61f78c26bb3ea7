package dev.heddle.fleet.host;

import dev.heddle.fleet.repository.Document;
import dev.heddle.fleet.repository.WholeFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** A host's state on its disk. */
final class StateFile {
    private final Path file;
    private HostState state;

    StateFile(Path data) throws IOException {
        file = data.resolve("state");
        state = Files.exists(file)
                ? Document.read(Files.readString(file), HostState.class, file.toString())
                : HostState.NEW;
    }

    HostState get() {
        return state;
    }

    void set(HostState changed) throws IOException {
        if (!changed.equals(state)) {
            WholeFile.write(file, Document.write(changed));
            state = changed;
        }
    }
}
