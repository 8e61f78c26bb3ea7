package dev.heddle.fleet;

import java.io.UncheckedIOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.NoSuchFileException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Something was refused, or could not be done. The message is the whole text for the user. */
public final class FleetException extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final boolean isLasting;

    public FleetException(String message) {
        this(message, null, false);
    }

    public FleetException(String message, Throwable cause) {
        this(message, cause, false);
    }

    private FleetException(String message, @Nullable Throwable cause, boolean isLasting) {
        super(message, cause);
        this.isLasting = isLasting;
    }

    /** A refusal that will be repeated until somebody changes something, so that a command need not wait it out. */
    public static FleetException lasting(String message) {
        return new FleetException(message, null, true);
    }

    public boolean isLasting() {
        return isLasting;
    }

    /** The cause of a failure in a few words. Java's own message for a file is often its name alone. */
    public static String describe(Throwable failure) {
        if (failure instanceof UncheckedIOException && failure.getCause() != null) {
            return describe(failure.getCause());
        }
        if (failure instanceof NoSuchFileException missing) {
            return missing.getFile() + ": no such file or folder";
        }
        if (failure instanceof AccessDeniedException denied) {
            return denied.getFile() + ": permission denied";
        }
        if (failure instanceof FileAlreadyExistsException taken) {
            return taken.getFile() + ": exists already";
        }
        return Objects.requireNonNullElse(failure.getMessage(), failure.toString());
    }
}
