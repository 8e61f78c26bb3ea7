package dev.heddle.agent.logs;

import dev.heddle.agent.files.UserFiles;
import java.io.IOException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Set;
import org.apache.hadoop.yarn.api.records.ApplicationId;

/** The logs of one application that some process had open at one moment. Deleting one would lose all that is yet to be written. */
final class OpenLogs {
    private final String application;

    /** Without the log folder, which may be a link, or be mounted elsewhere in an image. */
    private final Set<Path> open = new HashSet<>();

    OpenLogs(ApplicationId application) throws IOException {
        this.application = application.toString();
        try (DirectoryStream<Path> processes = Files.newDirectoryStream(Path.of("/proc"), "[0-9]*")) {
            processes.forEach(this::addProcess);
        }
    }

    boolean has(UserFiles.Entry log) {
        return open.contains(tail(log.path()));
    }

    private void addProcess(Path process) {
        try (DirectoryStream<Path> descriptors = Files.newDirectoryStream(process.resolve("fd"))) {
            descriptors.forEach(this::addDescriptor);
        } catch (IOException | DirectoryIteratorException passedOver) {
            // It has ended, or is of an account under which this agent runs nothing.
        }
    }

    private void addDescriptor(Path descriptor) {
        try {
            Path file = tail(Files.readSymbolicLink(descriptor));
            if (file.startsWith(application)) {
                open.add(file);
            }
        } catch (IOException closed) {
            // Then it is not open.
        }
    }

    /** Application, container and name. */
    private static Path tail(Path file) {
        int names = file.getNameCount();
        return names < 3 ? file : file.subpath(names - 3, names);
    }
}
