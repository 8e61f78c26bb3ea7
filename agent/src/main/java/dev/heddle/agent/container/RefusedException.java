package dev.heddle.agent.container;

/** A request that changed nothing. The message is for the caller. */
public final class RefusedException extends Exception {
    private static final long serialVersionUID = 1;

    RefusedException(String message) {
        super(message);
    }
}
