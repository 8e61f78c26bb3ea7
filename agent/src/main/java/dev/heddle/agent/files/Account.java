package dev.heddle.agent.files;

import dev.heddle.yarn.wire.Secrets;
import java.io.IOException;
import java.security.PrivilegedExceptionAction;
import java.util.regex.Pattern;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.thirdparty.protobuf.ByteString;

/** A user on whose behalf files are touched. The name is safe as one part of a path. */
public record Account(String name) {
    private static final Pattern FOLDER_NAME = Pattern.compile("(?!\\.\\.?$)[^/\\p{Cntrl}]{1,255}");

    /** The agent itself, on whose behalf the public cache is filled. */
    public static final Account AGENT = new Account(System.getProperty("user.name"));

    public Account {
        if (!FOLDER_NAME.matcher(name).matches()) {
            throw new IllegalArgumentException("the user name '" + name + "' cannot be the name of a folder");
        }
    }

    /** Runs an action against Hadoop file systems as this user, with these tokens in Hadoop's storage format. */
    public <T> T actAs(ByteString tokens, PrivilegedExceptionAction<T> action)
            throws IOException, InterruptedException {
        UserGroupInformation user = UserGroupInformation.createRemoteUser(name);
        user.addCredentials(Secrets.read(tokens));
        try {
            return user.doAs(action);
        } finally {
            // Hadoop caches a file system for each such object, for ever.
            FileSystem.closeAllForUGI(user);
        }
    }
}
