package dev.heddle.agent.files;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardOpenOption.READ;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.thirdparty.protobuf.ByteString;

/** Touches users' files with the agent's own rights, which are those of containers that run under its account. */
public final class DirectUserFiles implements UserFiles {
    private static final Set<PosixFilePermission> OWNER_ONLY = PosixFilePermissions.fromString("rwx------");

    private final Configuration hadoop;

    public DirectUserFiles(Configuration hadoop) {
        this.hadoop = hadoop;
    }

    @Override
    public void createFolder(Account owner, Path folder) throws IOException {
        Files.createDirectories(folder, PosixFilePermissions.asFileAttribute(OWNER_ONLY));
    }

    @Override
    public void write(Account owner, Path file, ByteString content) throws IOException {
        Files.createFile(file, PosixFilePermissions.asFileAttribute(OWNER_ONLY));
        Files.write(file, content.toByteArray());
    }

    @Override
    public void link(Account owner, Path folder, String name, Path target) throws IOException {
        Files.createSymbolicLink(new Enclosure(folder).place(name), target);
    }

    @Override
    public long fetch(Account owner, ByteString tokens, Resource resource, Path folder) throws IOException {
        try {
            return owner.actAs(tokens, () -> new Download(resource, hadoop, Quota.standard()).into(folder));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("the download was cancelled");
        }
    }

    @Override
    public Path pin(Path file) {
        return file;
    }

    @Override
    public void move(Account owner, Path from, Path to) throws IOException {
        Files.move(from, to, ATOMIC_MOVE);
    }

    @Override
    public List<Entry> list(Account owner, Path folder, int limit) throws IOException {
        if (!Files.isDirectory(folder, NOFOLLOW_LINKS)) {
            return List.of();
        }
        List<Entry> entries = new ArrayList<>();
        try (DirectoryStream<Path> children = Files.newDirectoryStream(folder)) {
            for (Iterator<Path> next = children.iterator(); next.hasNext() && entries.size() < limit; ) {
                describe(next.next()).ifPresent(entries::add);
            }
        } catch (NoSuchFileException deletedMeanwhile) {
            return List.of();
        }
        entries.sort(Comparator.comparing(Entry::name));
        return entries;
    }

    private static Optional<Entry> describe(Path path) throws IOException {
        try {
            Function<String, Object> found = Files.readAttributes(
                    path, "unix:isRegularFile,isDirectory,size,lastModifiedTime,ino", NOFOLLOW_LINKS)::get;
            return Optional.of(new Entry(
                    path,
                    (Boolean) found.apply("isRegularFile"),
                    (Boolean) found.apply("isDirectory"),
                    (Long) found.apply("size"),
                    ((FileTime) found.apply("lastModifiedTime")).toInstant(),
                    (Long) found.apply("ino")));
        } catch (NoSuchFileException deletedMeanwhile) {
            return Optional.empty();
        }
    }

    @Override
    public SeekableByteChannel open(Account owner, Path file) throws IOException {
        return Files.newByteChannel(file, READ, NOFOLLOW_LINKS);
    }

    @Override
    public void delete(Account owner, Path tree) throws IOException {
        if (Files.isDirectory(tree, NOFOLLOW_LINKS)) {
            // Jobs leave read-only folders behind, as Go's module cache does.
            Files.setPosixFilePermissions(tree, OWNER_ONLY);
            try (DirectoryStream<Path> children = Files.newDirectoryStream(tree)) {
                for (Path child : children) {
                    delete(owner, child);
                }
            }
        }
        Files.deleteIfExists(tree);
    }
}
