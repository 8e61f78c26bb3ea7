package dev.heddle.scheduler.reason;

/** A command was refused, and changed nothing. The message is for the caller: it names the cause and the way out. */
public final class RefusedException extends RuntimeException {
    private static final long serialVersionUID = 1;

    /** The kinds of refusal. The edge picks the exception class that YARN's clients expect for each. */
    public enum Code {
        UNKNOWN_APPLICATION,
        /** The attempt is unknown, or has ended. */
        UNKNOWN_ATTEMPT,
        UNKNOWN_CONTAINER,
        UNKNOWN_NODE,
        UNKNOWN_QUEUE,
        UNKNOWN_PARTITION,
        MASTER_NOT_REGISTERED,
        MASTER_ALREADY_REGISTERED,
        INVALID_ASK,
        INVALID_BLACKLIST,
        INVALID_RELEASE,
        /** A container has changed since the caller last heard of it. */
        STALE_VERSION,
        NODE_TOO_SMALL,
        DENIED,
        /** The command is well formed, but the present state does not allow it. */
        CONFLICT,
        OVER_LIMIT,
        /** The store is failing. The same command may succeed later. */
        NOT_STORED
    }

    private final Code code;

    public RefusedException(Code code, String message) {
        super(message, null, false, false);
        this.code = code;
    }

    public Code code() {
        return code;
    }
}
