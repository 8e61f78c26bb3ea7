package dev.heddle.fleet.bundle;

import static java.util.Objects.requireNonNull;

import dev.heddle.fleet.FleetException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermission;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.zip.ZipEntry;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.commons.compress.archivers.zip.UnixStat;
import org.apache.commons.compress.archivers.zip.ZipArchiveEntry;
import org.apache.commons.compress.archivers.zip.ZipArchiveOutputStream;
import org.apache.commons.compress.archivers.zip.ZipFile;
import org.apache.commons.io.IOUtils;

/** A package's ZIP file. Its bytes depend only on the names, contents and execute bits of what is in it. */
public final class Archive {
    static final int MAX_ENTRIES = 50_000;

    private static final long MAX_BYTES = 4L << 30;

    /** ZIP's times are local, so this is the same in every zone. */
    private static final LocalDateTime TIME = LocalDateTime.of(2020, 1, 2, 12, 0);

    private Archive() {}

    /** Packs files and folders under the given names. Nothing is compressed, since that differs between versions of zlib. */
    public static void write(SortedMap<String, Path> entries, Path zip) throws IOException {
        long bytes = 0;
        for (Path file : entries.values()) {
            bytes += Files.isDirectory(file) ? 0 : Files.size(file);
        }
        requireWithinLimits("The package", entries.size(), bytes);
        try (ZipArchiveOutputStream out = new ZipArchiveOutputStream(zip)) {
            out.setMethod(ZipEntry.STORED);
            for (Map.Entry<String, Path> each : entries.entrySet()) {
                Path file = each.getValue();
                boolean isFolder = Files.isDirectory(file);
                ZipArchiveEntry entry = new ZipArchiveEntry(each.getKey() + (isFolder ? "/" : ""));
                entry.setTime(TIME.atZone(ZoneId.systemDefault()).toInstant().toEpochMilli());
                entry.setSize(isFolder ? 0 : Files.size(file));
                boolean isProgram = Files.getPosixFilePermissions(file).contains(PosixFilePermission.OWNER_EXECUTE);
                entry.setUnixMode(isFolder ? UnixStat.DIR_FLAG | 0755 : UnixStat.FILE_FLAG | (isProgram ? 0755 : 0644));
                out.putArchiveEntry(entry);
                if (!isFolder) {
                    Files.copy(file, out);
                }
                out.closeArchiveEntry();
            }
        }
    }

    /** Unpacks into an empty folder, which the caller deletes if this fails. Messages call the archive by this name. */
    public static void unpack(Path zip, String name, Path folder) throws IOException {
        try (ZipFile in = ZipFile.builder().setPath(zip).get()) {
            List<ZipArchiveEntry> entries = Collections.list(in.getEntries());
            requireWithinLimits(
                    name,
                    entries.size(),
                    entries.stream()
                            .mapToLong(entry -> Math.min(entry.getSize(), MAX_BYTES + 1))
                            .sum());
            for (ZipArchiveEntry entry : entries) {
                if (entry.getName().startsWith("/")
                        || entry.getName().contains("\0")
                        || Path.of(entry.getName()).normalize().startsWith("..")) {
                    throw new FleetException(
                            "%s: the entry %s is outside the package's folder.".formatted(name, entry.getName()));
                }
                if (entry.isUnixSymlink()) {
                    throw new FleetException(
                            "%s: the entry %s is a symbolic link, which could lead outside the package's folder."
                                    .formatted(name, entry.getName()));
                }
                Path file = folder.resolve(Path.of(entry.getName()).normalize());
                Files.createDirectories(entry.isDirectory() ? file : requireNonNull(file.getParent()));
                if (!entry.isDirectory()) {
                    try (InputStream content = in.getInputStream(entry);
                            OutputStream out = Files.newOutputStream(file, StandardOpenOption.CREATE_NEW)) {
                        IOUtils.copyLarge(content, out, 0, entry.getSize(), new byte[1 << 16]);
                    }
                    Files.setAttribute(file, "unix:mode", (entry.getUnixMode() & 0100) == 0 ? 0644 : 0755);
                }
            }
        }
    }

    public static String sha256(Path file) throws IOException {
        try (InputStream in = Files.newInputStream(file)) {
            return DigestUtils.sha256Hex(in);
        }
    }

    private static void requireWithinLimits(String name, int entries, long bytes) {
        if (entries > MAX_ENTRIES || bytes > MAX_BYTES) {
            throw new FleetException("%s has %d entries and %d bytes. A package may have %d entries and %d GiB."
                    .formatted(name, entries, bytes, MAX_ENTRIES, MAX_BYTES >> 30));
        }
    }
}
