package dev.heddle.sim;

/** Ends a simulation. The message is the whole text for the user: the cause and the way out. */
public final class SimulationException extends RuntimeException {
    private static final long serialVersionUID = 1;

    public SimulationException(String message) {
        super(message);
    }

    public SimulationException(String message, Throwable cause) {
        super(message, cause);
    }
}
