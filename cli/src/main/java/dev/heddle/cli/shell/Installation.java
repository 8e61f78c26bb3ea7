package dev.heddle.cli.shell;

import java.nio.file.Path;

/** The folder that Heddle runs from, which the launcher names. */
public final class Installation {
    private Installation() {}

    public static Path home() {
        String home = System.getProperty("heddle.home");
        if (home == null) {
            throw new Failure("heddle.home is not set. Start Heddle through bin/heddle.");
        }
        return Path.of(home);
    }

    /** Stock Hadoop's client and MapReduce jars, as an entry of a class path. */
    public static String hadoopJars() {
        return home().resolve("hadoop/*").toString();
    }
}
