package dev.heddle.agent.state;

import dev.heddle.yarn.config.ConfigException;
import dev.heddle.yarn.daemon.DataFolder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** The agent's data folder: its format and its shelves. It is locked until it is closed. */
public final class StateFolder implements AutoCloseable {
    private static final int FORMAT = 3;

    private final DataFolder folder;

    private StateFolder(DataFolder folder) {
        this.folder = folder;
    }

    /**
     * Creates the folder if need be, and locks it.
     *
     * @throws ConfigException if the folder cannot be written, is in use, or is of a newer format
     */
    public static StateFolder open(Path path) {
        DataFolder folder = DataFolder.lock(path, "agent");
        try {
            try {
                checkFormat(folder.path());
                return new StateFolder(folder);
            } catch (IOException | RuntimeException e) {
                folder.close();
                throw e;
            }
        } catch (IOException e) {
            throw DataFolder.unusable(path, e);
        }
    }

    private static void checkFormat(Path dir) throws IOException {
        Path file = dir.resolve("format");
        if (Files.notExists(file)) {
            Shelf.replace(file, FORMAT + "\n");
        }
        String found = Files.readString(file).strip();
        if (!found.matches("[1-9]\\d{0,8}")) {
            throw new ConfigException("%s is damaged: it should hold a format number. Move %s away to start afresh."
                    .formatted(file, dir));
        }
        if (Integer.parseInt(found) > FORMAT) {
            throw new ConfigException(
                    "%s is of format %s, and this agent reads format %d. Run the newer Heddle, or move the folder away to start afresh."
                            .formatted(dir, found, FORMAT));
        }
        if (Integer.parseInt(found) < FORMAT) {
            // Each format has only added shelves and fields, which an older agent would pass over.
            Shelf.replace(file, FORMAT + "\n");
        }
    }

    public Shelf shelf(String name) throws IOException {
        return new Shelf(subfolder(name));
    }

    public Path subfolder(String name) throws IOException {
        return Files.createDirectories(folder.path().resolve(name));
    }

    @Override
    public void close() throws IOException {
        folder.close();
    }
}
