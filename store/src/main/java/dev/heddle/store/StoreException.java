package dev.heddle.store;

import org.jspecify.annotations.Nullable;

/** The store cannot be used. The message is the whole text for the operator: the place, the cause and the way out. */
public sealed class StoreException extends RuntimeException {
    private static final long serialVersionUID = 1;

    /** Nothing is known to be wrong with what the store holds, and trying again may succeed. */
    public static final class Unreachable extends StoreException {
        private static final long serialVersionUID = 1;

        public Unreachable(String message, Throwable cause) {
            super(message, cause);
        }
    }

    public StoreException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }

    static StoreException damaged(String place, String finding, String discard, @Nullable Throwable cause) {
        return new StoreException(
                ("The store %s is damaged or unreadable: %s. It has not been changed."
                                + " Restore it from a backup, or %s to start with no applications.")
                        .formatted(place, finding, discard),
                cause);
    }

    static StoreException newer(String place, int version, String discard) {
        return new StoreException(
                ("The store %s has format %d, and this Heddle reads up to format %d. It has not been changed."
                                + " Run the newer Heddle that wrote it, or %s to start with no applications.")
                        .formatted(place, version, Format.VERSION, discard),
                null);
    }

    /** Jdbi's own message quotes the statement's arguments, which may be secrets. */
    public static String causeOf(Throwable failure) {
        return failure.getCause() == null ? String.valueOf(failure.getMessage()) : causeOf(failure.getCause());
    }
}
