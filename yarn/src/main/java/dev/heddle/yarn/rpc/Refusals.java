package dev.heddle.yarn.rpc;

import dev.heddle.scheduler.reason.RefusedException;
import dev.heddle.yarn.config.ConfigException;
import java.util.concurrent.CompletionException;
import java.util.concurrent.RejectedExecutionException;
import org.apache.hadoop.ipc.RemoteException;
import org.apache.hadoop.ipc.RetriableException;
import org.apache.hadoop.ipc.StandbyException;
import org.apache.hadoop.yarn.exceptions.ApplicationAttemptNotFoundException;
import org.apache.hadoop.yarn.exceptions.ApplicationMasterNotRegisteredException;
import org.apache.hadoop.yarn.exceptions.ApplicationNotFoundException;
import org.apache.hadoop.yarn.exceptions.ContainerNotFoundException;
import org.apache.hadoop.yarn.exceptions.InvalidApplicationMasterRequestException;
import org.apache.hadoop.yarn.exceptions.InvalidContainerReleaseException;
import org.apache.hadoop.yarn.exceptions.InvalidLabelResourceRequestException;
import org.apache.hadoop.yarn.exceptions.InvalidResourceBlacklistRequestException;
import org.apache.hadoop.yarn.exceptions.InvalidResourceRequestException;
import org.apache.hadoop.yarn.exceptions.YarnException;

/** Turns a failure into the exception that goes on the wire, where its class name decides what the client does next. */
public final class Refusals {
    private Refusals() {}

    /** The failure itself, out of the wrapper that a future puts around it. */
    public static Throwable unwrap(Throwable failure) {
        return failure instanceof CompletionException && failure.getCause() != null ? failure.getCause() : failure;
    }

    /** Hadoop sends the stack trace as part of the message, so only a fault of the manager's own keeps one. */
    static Throwable onWire(Throwable wrapped) {
        Throwable failure = unwrap(wrapped);
        if (failure instanceof RefusedException refusal) {
            failure = forCode(refusal.code(), String.valueOf(refusal.getMessage()));
        } else if (failure instanceof ConfigException) {
            failure = new YarnException(failure.getMessage());
        } else if (failure instanceof RejectedExecutionException) {
            failure = new RetriableException(failure.getMessage());
        } else if (failure.getCause() instanceof RemoteException) {
            failure = withoutCause(failure);
        }
        if (failure instanceof YarnException
                || failure instanceof RetriableException
                || failure instanceof StandbyException) {
            failure.setStackTrace(new StackTraceElement[0]);
        }
        return failure;
    }

    /** A refusal that is passed on has itself as its cause, which the caller would print again. Hadoop made it by this same constructor. */
    private static Throwable withoutCause(Throwable relayed) {
        try {
            return relayed.getClass().getConstructor(String.class).newInstance(relayed.getMessage());
        } catch (ReflectiveOperationException e) {
            return relayed;
        }
    }

    /** Never a plain IOException, which clients would retry for a quarter of an hour. */
    private static YarnException forCode(RefusedException.Code code, String message) {
        return switch (code) {
            case UNKNOWN_APPLICATION -> new ApplicationNotFoundException(message);
            case UNKNOWN_ATTEMPT -> new ApplicationAttemptNotFoundException(message);
            case UNKNOWN_CONTAINER -> new ContainerNotFoundException(message);
            case UNKNOWN_PARTITION -> new InvalidLabelResourceRequestException(message);
            case MASTER_NOT_REGISTERED -> new ApplicationMasterNotRegisteredException(message);
            case MASTER_ALREADY_REGISTERED -> new InvalidApplicationMasterRequestException(message);
            case INVALID_ASK -> new InvalidResourceRequestException(message);
            case INVALID_BLACKLIST -> new InvalidResourceBlacklistRequestException(message);
            case INVALID_RELEASE -> new InvalidContainerReleaseException(message);
            case UNKNOWN_NODE, UNKNOWN_QUEUE, STALE_VERSION, NODE_TOO_SMALL, DENIED, CONFLICT, OVER_LIMIT, NOT_STORED ->
                new YarnException(message);
        };
    }
}
