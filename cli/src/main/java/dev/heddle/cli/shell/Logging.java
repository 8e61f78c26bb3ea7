package dev.heddle.cli.shell;

import java.io.IOException;
import java.nio.file.Path;
import org.apache.log4j.Appender;
import org.apache.log4j.ConsoleAppender;
import org.apache.log4j.Level;
import org.apache.log4j.LogManager;
import org.apache.log4j.PatternLayout;
import org.apache.log4j.RollingFileAppender;
import org.apache.log4j.spi.LoggingEvent;

/** Sets up the process's log, unless {@code -Dlog4j.configuration} names a file that says otherwise. */
public final class Logging {
    private Logging() {}

    /** For a command, which says all that it has to say on the terminal. */
    public static void off() {
        configure(Level.OFF, Level.OFF, standardError());
    }

    /** For the master of a run, whose log is mixed with the user's own. */
    public static void warningsOnly() {
        configure(Level.WARN, Level.ERROR, standardError());
    }

    public static void forDaemon() {
        configure(Level.INFO, Level.WARN, standardError());
    }

    /** For daemons that run behind a command's own output. The file is rolled over once, at 10 MB. */
    public static void toFile(Path file) throws IOException {
        configure(Level.INFO, Level.WARN, new RollingFileAppender(new EscapingLayout(), file.toString()));
    }

    public static void mute(Class<?> source) {
        LogManager.getLogger(source).setLevel(Level.OFF);
    }

    private static Appender standardError() {
        return new ConsoleAppender(new EscapingLayout(), ConsoleAppender.SYSTEM_ERR);
    }

    private static void configure(Level heddle, Level libraries, Appender destination) {
        if (System.getProperty("log4j.configuration") != null) {
            return;
        }
        System.setProperty("log4j.defaultInitOverride", "true");
        LogManager.resetConfiguration();
        LogManager.getRootLogger().addAppender(destination);
        LogManager.getRootLogger().setLevel(libraries);
        LogManager.getLogger("dev.heddle").setLevel(Level.toLevel(System.getProperty("heddle.log.level"), heddle));
        // Heddle ships no native Hadoop library, and needs none.
        LogManager.getLogger("org.apache.hadoop.util.NativeCodeLoader").setLevel(Level.OFF);
        // It prints a stack trace each second while ZooKeeper is down. The election says so once.
        LogManager.getLogger("org.apache.zookeeper.ClientCnxn").setLevel(Level.OFF);
    }

    /** Messages quote users' text. Their further lines are indented, so that none can pass for an entry. */
    private static final class EscapingLayout extends PatternLayout {
        EscapingLayout() {
            super("%d{ISO8601} %-5p %c{1}: %m");
        }

        @Override
        public String format(LoggingEvent event) {
            String[] trace = event.getThrowableStrRep();
            String entry = super.format(event) + (trace == null ? "" : "\n" + String.join("\n", trace));
            return Escapes.lines(entry).replace("\n", "\n    ") + "\n";
        }

        @Override
        public boolean ignoresThrowable() {
            return false;
        }
    }
}
