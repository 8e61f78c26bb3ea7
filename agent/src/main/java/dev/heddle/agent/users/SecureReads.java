package dev.heddle.agent.users;

import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.RandomAccessFile;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.Path;
import org.jspecify.annotations.Nullable;

/**
 * What the shuffle handlers and the IFile log writer call in Hadoop's {@code SecureIOUtils}. {@link NativeStandIn} loads it
 * under that name, so it must keep these signatures, and have no lambda or inner class. As in Hadoop, the group is not checked.
 */
public final class SecureReads {
    private SecureReads() {}

    public static RandomAccessFile openForRandomRead(
            File file, String mode, @Nullable String owner, @Nullable String group) throws IOException {
        try (OwnerCheck checked = OwnerCheck.of(file, owner)) {
            return new RandomAccessFile(checked.file(), mode);
        }
    }

    public static FileInputStream openForRead(File file, @Nullable String owner, @Nullable String group)
            throws IOException {
        try (OwnerCheck checked = OwnerCheck.of(file, owner)) {
            return new FileInputStream(checked.file());
        }
    }

    public static FSDataInputStream openFSDataInputStream(File file, @Nullable String owner, @Nullable String group)
            throws IOException {
        try (OwnerCheck checked = OwnerCheck.of(file, owner)) {
            return NativeStandIn.localFiles().open(new Path(checked.file().getAbsolutePath()));
        }
    }
}
