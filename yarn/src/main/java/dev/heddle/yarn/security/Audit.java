package dev.heddle.yarn.security;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import dev.heddle.yarn.config.ConfigException;
import dev.heddle.yarn.rpc.Endpoint;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.log4j.AppenderSkeleton;
import org.apache.log4j.Level;
import org.apache.log4j.LogManager;
import org.apache.log4j.PatternLayout;
import org.apache.log4j.RollingFileAppender;
import org.apache.log4j.spi.LoggingEvent;
import org.jspecify.annotations.Nullable;

/**
 * A daemon's audit log: one JSON object a line, in a folder that only its user can enter. Any thread may write, and the line has
 * reached the kernel when the call returns.
 */
public final class Audit implements AutoCloseable {
    private static final int VERSION = 1;
    private static final long FILE_BYTES = 100 << 20;
    private static final int OLD_FILES = 9;
    private static final int MAX_FIELD_CHARS = 1_024;

    /** Where Hadoop's RPC server reports a connection that it has turned away, which no guard of Heddle's ever sees. */
    private static final String HADOOPS_LOG = "SecurityLogger";

    /**
     * Who acts.
     *
     * @param proof how the name is known, such as {@code kerberos}
     * @param actor the proxy user or the access token that speaks for the user, if one does
     */
    public record Who(String user, String proof, @Nullable String actor, String from) {
        /** The caller that this RPC handler thread is serving. */
        public static Who ofCall() {
            UserGroupInformation user = Endpoint.caller();
            UserGroupInformation real = user.getRealUser();
            return new Who(
                    user.getShortUserName(),
                    switch (Objects.requireNonNullElse(real, user).getAuthenticationMethod()) {
                        case KERBEROS, KERBEROS_SSL -> "kerberos";
                        case TOKEN -> "token";
                        case SIMPLE, CERTIFICATE, PROXY -> "claim";
                    },
                    real == null ? null : real.getShortUserName(),
                    Objects.toString(org.apache.hadoop.ipc.Server.getRemoteAddress(), ""));
        }

        public static Who of(WebSignIn.Caller caller) {
            return new Who(
                    caller.user(), caller.proof().name().toLowerCase(Locale.ROOT), caller.actor(), caller.from());
        }
    }

    private final RollingFileAppender file;
    private final Refusals refusals = new Refusals();

    /** Appends to {@code audit/audit.log} in the daemon's data folder. */
    public Audit(Path dataDir) {
        Path folder = dataDir.resolve("audit");
        try {
            Files.createDirectories(
                    folder, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
            file = new RollingFileAppender(
                    new PatternLayout("%m%n"), folder.resolve("audit.log").toString());
        } catch (IOException e) {
            throw new ConfigException(
                    "The audit log in %s cannot be written (%s). Free some space, or mend its permissions."
                            .formatted(folder, e),
                    e);
        }
        file.setMaximumFileSize(FILE_BYTES);
        file.setMaxBackupIndex(OLD_FILES);
        LogManager.getLogger(HADOOPS_LOG).addAppender(refusals);
    }

    public void allowed(Who who, String action, String subject) {
        write(who, action, subject, true, null);
    }

    /** The caller had the right, but the action was not carried out. */
    public void failed(Who who, String action, String subject, String cause) {
        write(who, action, subject, true, cause);
    }

    public void refused(Who who, String action, String subject, String cause) {
        write(who, action, subject, false, cause);
    }

    private void write(Who who, String action, String subject, boolean allowed, @Nullable String error) {
        String line = JsonNodeFactory.instance
                .objectNode()
                .put("version", VERSION)
                .put("time", Instant.now().truncatedTo(ChronoUnit.MILLIS).toString())
                .put("user", cut(who.user()))
                .put("proof", who.proof())
                .put("actor", cut(who.actor()))
                .put("from", who.from())
                .put("action", action)
                .put("subject", cut(subject))
                .put("allowed", allowed)
                .put("error", cut(error))
                .toString();
        file.doAppend(new LoggingEvent(Audit.class.getName(), LogManager.getRootLogger(), Level.INFO, line, null));
    }

    private static @Nullable String cut(@Nullable String text) {
        return StringUtils.abbreviate(text, MAX_FIELD_CHARS);
    }

    @Override
    public void close() {
        LogManager.getLogger(HADOOPS_LOG).removeAppender(refusals);
        file.close();
    }

    private final class Refusals extends AppenderSkeleton {
        private static final Pattern ADDRESS = Pattern.compile("\\d+(\\.\\d+){3}");

        @Override
        protected void append(LoggingEvent event) {
            if (event.getLevel().isGreaterOrEqual(Level.WARN)) {
                String message = event.getRenderedMessage();
                String from = ADDRESS.matcher(message)
                        .results()
                        .map(MatchResult::group)
                        .findFirst()
                        .orElse("");
                refused(new Who("", "none", null, from), "connect", "RPC", message);
            }
        }

        @Override
        public boolean requiresLayout() {
            return false;
        }

        @Override
        public void close() {
            // The file is the audit log's to close.
        }
    }
}
