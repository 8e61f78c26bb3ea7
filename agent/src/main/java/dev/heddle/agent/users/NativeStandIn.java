package dev.heddle.agent.users;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.InputStream;
import java.lang.invoke.MethodHandles;
import java.util.Objects;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.io.Text;
import org.jspecify.annotations.Nullable;

/**
 * Under Kerberos, Hadoop's {@code SecureIOUtils} refuses to load without {@code libhadoop}, which is in no jar. This defines
 * {@link SecureReads} under its name first. A class of that name in the agent's jar would be simpler, but which of two jars wins
 * depends on the order of a folder's listing, and it would reach every other process that has the agent's jar.
 */
public final class NativeStandIn {
    private static final String HADOOPS_NAME = "org/apache/hadoop/io/SecureIOUtils";

    private static volatile @Nullable FileSystem localFiles;

    private NativeStandIn() {}

    /**
     * Call it once, before any auxiliary service starts.
     *
     * @param hasUsers whether containers run as their users
     */
    public static void install(Configuration hadoop, boolean hasUsers) throws IOException {
        localFiles = FileSystem.getLocal(hadoop).getRaw();
        if (hasUsers) {
            OwnerCheck.enforce();
        }
        String ownName = SecureReads.class.getName().replace('.', '/');
        try (InputStream in = Objects.requireNonNull(SecureReads.class.getResourceAsStream("/" + ownName + ".class"))) {
            String renamed =
                    new String(in.readAllBytes(), ISO_8859_1).replace(constant(ownName), constant(HADOOPS_NAME));
            MethodHandles.privateLookupIn(Text.class, MethodHandles.lookup()).defineClass(renamed.getBytes(ISO_8859_1));
        } catch (IllegalAccessException e) {
            throw new LinkageError("Hadoop's classes are not on the agent's own class path", e);
        }
    }

    /** A short ASCII text as a class file holds it: a tag, two bytes of length, and the characters. */
    private static String constant(String text) {
        return "\1\0" + (char) text.length() + text;
    }

    public static FileSystem localFiles() {
        return Objects.requireNonNull(localFiles);
    }
}
