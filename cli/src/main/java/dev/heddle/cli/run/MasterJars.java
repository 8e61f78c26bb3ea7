package dev.heddle.cli.run;

import dev.heddle.cli.shell.Installation;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.regex.Pattern;
import java.util.zip.CRC32C;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.util.functional.FutureIO;
import org.apache.hadoop.yarn.api.records.LocalResource;
import org.apache.hadoop.yarn.api.records.LocalResourceType;
import org.apache.hadoop.yarn.api.records.LocalResourceVisibility;
import org.apache.hadoop.yarn.api.records.URL;

/**
 * Puts Heddle's jars where nodes can localise them. They are uploaded once for each user and version, and keep their
 * address from run to run, so that a node's cache has them the second time.
 */
final class MasterJars {
    static final String FOLDER = "lib";

    /** The larger libraries that only daemons use, which are half of the folder. */
    private static final Pattern FOR_DAEMONS = Pattern.compile(
            "sqlite|postgresql|jdbi|kafka|zstd|lz4|jna-|javalin|kotlin|jetty|websocket|prometheus|htmx|uplot|xterm");

    /** HDFS takes a good part of a second to close a file, whatever its size. */
    private static final int UPLOADS_AT_ONCE = 16;

    private MasterJars() {}

    static Map<String, LocalResource> stage(Configuration hadoop) throws IOException {
        FileSystem local = FileSystem.getLocal(hadoop).getRaw();
        FileSystem shared = FileSystem.get(hadoop);
        FileStatus[] jars = local.listStatus(
                new Path(Installation.home().resolve(FOLDER).toUri()),
                jar -> jar.getName().endsWith(".jar")
                        && !FOR_DAEMONS.matcher(jar.getName()).lookingAt());
        Map<String, LocalResource> resources = new TreeMap<>();
        List<FileStatus> copies =
                shared.getUri().equals(local.getUri()) ? List.of(jars) : upload(List.of(jars), shared);
        for (int i = 0; i < jars.length; i++) {
            FileStatus jar = jars[i];
            FileStatus staged = copies.get(i);
            resources.put(
                    FOLDER + "/" + jar.getPath().getName(),
                    LocalResource.newInstance(
                            URL.fromPath(staged.getPath()),
                            LocalResourceType.FILE,
                            LocalResourceVisibility.PRIVATE,
                            staged.getLen(),
                            staged.getModificationTime()));
        }
        return resources;
    }

    private static List<FileStatus> upload(List<FileStatus> jars, FileSystem shared) throws IOException {
        ExecutorService threads = Executors.newFixedThreadPool(UPLOADS_AT_ONCE);
        try {
            List<FileStatus> copies = new ArrayList<>();
            for (Future<FileStatus> copy : jars.stream()
                    .map(jar -> threads.submit(() -> upload(jar, shared)))
                    .toList()) {
                copies.add(FutureIO.awaitFuture(copy));
            }
            return copies;
        } finally {
            threads.shutdownNow();
        }
    }

    private static FileStatus upload(FileStatus jar, FileSystem shared) throws IOException {
        CRC32C content = new CRC32C();
        content.update(Files.readAllBytes(java.nio.file.Path.of(jar.getPath().toUri())));
        Path staged = new Path(
                shared.getHomeDirectory(),
                ".heddle/jars/%08x-%s"
                        .formatted(content.getValue(), jar.getPath().getName()));
        if (!shared.exists(staged)) {
            // Another run may be uploading the same jar. The first rename wins, and nobody sees half a file.
            Path draft = staged.suffix("." + UUID.randomUUID());
            shared.copyFromLocalFile(jar.getPath(), draft);
            if (!shared.rename(draft, staged)) {
                shared.delete(draft, false);
            }
        }
        return shared.getFileStatus(staged);
    }
}
