package dev.heddle.cli.shell;

import org.apache.log4j.ConsoleAppender;
import org.apache.log4j.Level;
import org.apache.log4j.LogManager;
import org.apache.log4j.PatternLayout;
import org.apache.log4j.spi.LoggingEvent;

/** Sends the process's log to standard error, unless {@code -Dlog4j.configuration} names a file that says otherwise. */
public final class Logging {
    private Logging() {}

    /** For a command, which says all that it has to say on the terminal. */
    public static void off() {
        configure(Level.OFF, Level.OFF);
    }

    /** For daemons that run behind a command's own output. */
    public static void warningsOnly() {
        configure(Level.WARN, Level.ERROR);
    }

    public static void forDaemon() {
        configure(Level.INFO, Level.WARN);
    }

    public static void mute(Class<?> source) {
        LogManager.getLogger(source).setLevel(Level.OFF);
    }

    private static void configure(Level heddle, Level libraries) {
        if (System.getProperty("log4j.configuration") != null) {
            return;
        }
        System.setProperty("log4j.defaultInitOverride", "true");
        LogManager.resetConfiguration();
        LogManager.getRootLogger().addAppender(new ConsoleAppender(new EscapingLayout(), ConsoleAppender.SYSTEM_ERR));
        LogManager.getRootLogger().setLevel(libraries);
        LogManager.getLogger("dev.heddle").setLevel(Level.toLevel(System.getProperty("heddle.log.level"), heddle));
        // Heddle ships no native Hadoop library, and needs none.
        LogManager.getLogger("org.apache.hadoop.util.NativeCodeLoader").setLevel(Level.OFF);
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
