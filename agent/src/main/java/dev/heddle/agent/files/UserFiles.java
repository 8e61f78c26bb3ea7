package dev.heddle.agent.files;

import java.io.IOException;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import org.apache.hadoop.thirdparty.protobuf.ByteString;

/**
 * The only way in which the agent touches files that belong to a user, so that an implementation can act with that user's
 * rights. Any thread may call it.
 */
public interface UserFiles {
    /**
     * A child of a folder. A symbolic link is neither a file nor a folder.
     *
     * @param inode stays the same when it is renamed, and may be given to another once it is deleted
     */
    record Entry(Path path, boolean isFile, boolean isFolder, long bytes, Instant modified, long inode) {
        public String name() {
            return path.getFileName().toString();
        }
    }

    /** Creates a private folder, and any that are missing above it. */
    void createFolder(Account owner, Path folder) throws IOException;

    /** Creates a private file, which must not exist. */
    void write(Account owner, Path file, ByteString content) throws IOException;

    /** Creates a symbolic link at a relative path under {@code folder}, never by way of another link. */
    void link(Account owner, Path folder, String name, Path target) throws IOException;

    /**
     * Copies a resource into an existing folder, under its {@link Resource#fileName}, unpacked and read-only.
     *
     * @return the bytes that the copy takes
     */
    long fetch(Account owner, ByteString tokens, Resource resource, Path folder) throws IOException;

    /** Renames a file or folder in one step. */
    void move(Account owner, Path from, Path to) throws IOException;

    /** Up to {@code limit} children, by name; none if the folder is missing, is a file or is a link. */
    List<Entry> list(Account owner, Path folder, int limit) throws IOException;

    /** Opens a file to read, unless it is a link. */
    SeekableByteChannel open(Account owner, Path file) throws IOException;

    /** A path by which code that cannot act as the user, such as the shuffle, may safely open that user's file. */
    Path pin(Path file) throws IOException;

    /** Deletes a file or a tree, if it exists, without following links. */
    void delete(Account owner, Path tree) throws IOException;
}
