package dev.heddle.cli.shell;

import java.util.Objects;

/** Ends a command with status 1. The message is the whole text for the user. */
public final class Failure extends RuntimeException {
    private static final long serialVersionUID = 1;

    public Failure(String message) {
        super(message);
    }

    /** The message of another program's exception, without the stack trace that Hadoop's servers append to it. */
    public static String messageOf(Throwable cause) {
        String message = Objects.requireNonNullElse(cause.getMessage(), cause.toString());
        return message.split("\\R\\s+at ", 2)[0].strip();
    }
}
