package dev.heddle.agent.users;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;

/** Tells the files that are also somewhere else. */
public interface HardLinks {
    /** For an agent that makes no links of its own. */
    HardLinks ANY = file -> count(file) > 1;

    /** Whether the file has another name, apart from any that the agent gave it. */
    boolean hasOtherNames(Path file) throws IOException;

    static int count(Path file) throws IOException {
        return (Integer) Files.getAttribute(file, "unix:nlink", LinkOption.NOFOLLOW_LINKS);
    }
}
