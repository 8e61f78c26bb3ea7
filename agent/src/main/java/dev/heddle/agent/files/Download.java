package dev.heddle.agent.files;

import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;

import dev.heddle.agent.files.Resource.Kind;
import dev.heddle.agent.files.Resource.Visibility;
import java.io.BufferedInputStream;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Instant;
import java.util.Iterator;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.yarn.util.FSDownload;

/** Checks one resource against its source, copies it to this node and unpacks it, on the calling thread. */
final class Download {
    private static final int BUFFER_BYTES = 64 << 10;

    private final Resource resource;
    private final FileSystem remote;
    private final Quota quota;

    Download(Resource resource, Configuration hadoop, Quota quota) throws IOException {
        this.resource = resource;
        this.remote = FileSystem.get(resource.source(), hadoop);
        this.quota = quota;
    }

    /** Returns the bytes that the copy takes. */
    long into(Path folder) throws IOException {
        FileStatus source = checkedSource();
        Path copy = folder.resolve(resource.fileName());
        String name = resource.fileName().toLowerCase(Locale.ROOT);
        boolean unpack = resource.kind() != Kind.FILE && !source.isDirectory();
        if (unpack && (name.endsWith(".jar") || name.endsWith(".zip"))) {
            unzip(source, copy, resource.kind() == Kind.PATTERN && name.endsWith(".jar"));
        } else if (unpack && (name.endsWith(".tar") || name.endsWith(".tar.gz") || name.endsWith(".tgz"))) {
            untar(source, copy, name.endsWith("gz"));
        } else {
            copy(source, copy);
        }
        return seal(folder);
    }

    private FileStatus checkedSource() throws IOException {
        FileStatus source;
        try {
            source = remote.getFileStatus(new org.apache.hadoop.fs.Path(resource.source()));
        } catch (FileNotFoundException e) {
            throw new IOException("it does not exist. Leave a job's files in place until the job has ended", e);
        }
        if (source.getModificationTime() != resource.timestamp()) {
            throw new IOException("it changed after the job was submitted: its time is %s, not %s. Submit the job again"
                    .formatted(
                            Instant.ofEpochMilli(source.getModificationTime()),
                            Instant.ofEpochMilli(resource.timestamp())));
        }
        if (resource.visibility() == Visibility.PUBLIC
                && !FSDownload.isPublic(remote, source.getPath(), source, null)) {
            throw new IOException("it is marked PUBLIC, but not everyone may read it."
                    + " Open it and the folders above it to all, or mark it PRIVATE");
        }
        return source;
    }

    private void copy(FileStatus source, Path to) throws IOException {
        quota.countEntry();
        if (source.isDirectory()) {
            Files.createDirectory(to);
            for (FileStatus child : remote.listStatus(source.getPath())) {
                copy(child, new Enclosure(to).place(child.getPath().getName()));
            }
        } else {
            try (InputStream in = remote.open(source.getPath(), BUFFER_BYTES)) {
                quota.copy(in, to);
            }
        }
    }

    /** A zip's index is at its end, so it is copied first. */
    private void unzip(FileStatus source, Path folder, boolean byPattern) throws IOException {
        Path whole = folder.resolveSibling(resource.fileName() + ".whole");
        copy(source, whole);
        Unpacker unpacker = new Unpacker(folder, quota);
        if (byPattern) {
            unpacker.unzip(whole, Pattern.compile(resource.pattern()).asMatchPredicate());
            Files.move(whole, folder.resolve(resource.fileName()), REPLACE_EXISTING);
        } else {
            unpacker.unzip(whole, entry -> true);
            Files.delete(whole);
        }
    }

    private void untar(FileStatus source, Path folder, boolean gzipped) throws IOException {
        try (InputStream raw = remote.open(source.getPath(), BUFFER_BYTES);
                InputStream plain = gzipped ? new GZIPInputStream(raw, BUFFER_BYTES) : raw) {
            new Unpacker(folder, quota).untar(new BufferedInputStream(plain, BUFFER_BYTES));
        }
    }

    /** Makes every file read-only and executable, as jobs expect, and adds up their sizes. */
    private long seal(Path folder) throws IOException {
        String others = resource.visibility() == Visibility.PUBLIC ? "r-xr-x" : "------";
        long bytes = 0;
        try (Stream<Path> tree = Files.walk(folder)) {
            for (Iterator<Path> paths = tree.iterator(); paths.hasNext(); ) {
                Path path = paths.next();
                BasicFileAttributes found =
                        Files.readAttributes(path, BasicFileAttributes.class, LinkOption.NOFOLLOW_LINKS);
                if (!found.isSymbolicLink()) {
                    String owner = found.isDirectory() ? "rwx" : "r-x";
                    Files.setPosixFilePermissions(path, PosixFilePermissions.fromString(owner + others));
                }
                bytes += found.isRegularFile() ? found.size() : 0;
            }
        }
        return bytes;
    }
}
