package dev.heddle.agent.files;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.Enumeration;
import java.util.function.Predicate;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveInputStream;

/**
 * Unpacks one archive into one folder, and writes nowhere else. Hadoop's own unpacking starts a process for each tar
 * archive and for each file's permissions, and has no limits.
 */
final class Unpacker {
    private final Enclosure enclosure;
    private final Quota quota;

    Unpacker(Path folder, Quota quota) throws IOException {
        this.enclosure = new Enclosure(Files.createDirectory(folder));
        this.quota = quota;
    }

    void unzip(Path archive, Predicate<String> wanted) throws IOException {
        ArchiveLimits.checkZipIndex(archive);
        try (ZipFile zip = new ZipFile(archive.toFile())) {
            for (Enumeration<? extends ZipEntry> entries = zip.entries(); entries.hasMoreElements(); ) {
                ZipEntry entry = entries.nextElement();
                if (!wanted.test(entry.getName())) {
                    continue;
                }
                if (entry.isDirectory()) {
                    folder(entry.getName());
                } else {
                    try (InputStream in = zip.getInputStream(entry)) {
                        file(entry.getName(), in, entry.getLastModifiedTime());
                    }
                }
            }
        }
    }

    void untar(InputStream archive) throws IOException {
        ArchiveLimits.TarHeaders headers = new ArchiveLimits.TarHeaders(archive);
        TarArchiveInputStream tar = new TarArchiveInputStream(headers);
        for (TarArchiveEntry entry = headers.next(tar); entry != null; entry = headers.next(tar)) {
            if (!entry.isCheckSumOK()) {
                throw new IOException("it is damaged, or is not a tar archive");
            } else if (entry.isDirectory()) {
                folder(entry.getName());
            } else if (entry.isSymbolicLink()) {
                // It may point anywhere, as a virtual environment's python does; nothing is written through it.
                Files.createSymbolicLink(vacate(entry.getName()), Path.of(entry.getLinkName()));
            } else if (entry.isLink()) {
                Path original = enclosure.place(entry.getLinkName());
                Files.createLink(vacate(entry.getName()), original);
            } else {
                file(entry.getName(), tar, entry.getLastModifiedTime());
            }
        }
    }

    private void folder(String name) throws IOException {
        quota.countEntry();
        Path path = enclosure.place(name);
        if (!Files.isDirectory(path, NOFOLLOW_LINKS)) {
            Files.createDirectory(path);
        }
    }

    /** Times are kept because Python compares them with those in its compiled files. */
    private void file(String name, InputStream content, FileTime modified) throws IOException {
        Path path = vacate(name);
        quota.copy(content, path);
        Files.setLastModifiedTime(path, modified);
    }

    /** Of two entries with one name, the later wins. */
    private Path vacate(String name) throws IOException {
        quota.countEntry();
        Path path = enclosure.place(name);
        if (Files.isDirectory(path, NOFOLLOW_LINKS)) {
            throw new IOException("'" + name + "' is both a folder and a file");
        }
        Files.deleteIfExists(path);
        return path;
    }
}
