package dev.heddle.sim.rpc;

import dev.heddle.sim.SimulationException;
import org.apache.hadoop.ipc.RetriableException;
import org.apache.hadoop.ipc.StandbyException;

/** An exception that the server threw. */
public record Refusal(String method, String exceptionClass, String message) {
    public boolean is(Class<? extends Exception> type) {
        return exceptionClass.equals(type.getName());
    }

    boolean isRetriable() {
        return is(RetriableException.class) || is(StandbyException.class);
    }

    /** For a caller that cannot go on. */
    public SimulationException fatal() {
        return new SimulationException(
                "The manager refused %s: %s".formatted(method, message.split("\\R\\s+at ", 2)[0].strip()));
    }
}
