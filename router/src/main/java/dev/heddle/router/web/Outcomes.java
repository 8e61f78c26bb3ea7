package dev.heddle.router.web;

import static java.util.Objects.requireNonNull;

import dev.heddle.api.ApiException;
import dev.heddle.api.ApiException.Code;
import dev.heddle.router.members.Absent;
import dev.heddle.router.members.Answers;
import dev.heddle.scheduler.reason.RefusedException;
import dev.heddle.store.StoreException;
import dev.heddle.yarn.rpc.Refusals;
import dev.heddle.yarn.security.Audit;
import dev.heddle.yarn.web.Reception;
import dev.heddle.yarn.web.Statuses;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.regex.Pattern;
import org.apache.hadoop.security.AccessControlException;
import org.apache.hadoop.yarn.exceptions.ApplicationAttemptNotFoundException;
import org.apache.hadoop.yarn.exceptions.ApplicationNotFoundException;
import org.apache.hadoop.yarn.exceptions.ContainerNotFoundException;
import org.apache.hadoop.yarn.exceptions.YarnException;

/** Waits for the router's calls, and tells their failures as HTTP does. */
final class Outcomes {
    /** Stock wraps its refusals of a right in a plain {@code YarnException}. */
    private static final Pattern DENIAL =
            Pattern.compile("AccessControlException|does not have privilege|cannot perform operation");

    private Outcomes() {}

    static <T> T await(CompletableFuture<T> call, Duration patience, Audit.Who caller) {
        try {
            return call.get(patience.toMillis(), TimeUnit.MILLISECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new ApiException(Code.UNAVAILABLE, "The answer is no longer awaited.");
        } catch (TimeoutException e) {
            throw new ApiException(
                    Code.UNAVAILABLE, "No answer has come in %d s. Try again.".formatted(patience.toSeconds()));
        } catch (ExecutionException e) {
            throw told(Refusals.unwrap(requireNonNull(e.getCause())), caller);
        }
    }

    private static RuntimeException told(Throwable failure, Audit.Who caller) {
        String message = Answers.firstLineOf(failure);
        if (failure instanceof RefusedException refusal) {
            return Statuses.of(refusal, caller);
        } else if (failure instanceof Absent
                || failure instanceof StoreException
                || failure instanceof RejectedExecutionException) {
            return new ApiException(Code.UNAVAILABLE, message);
        } else if (failure instanceof ApplicationNotFoundException
                || failure instanceof ApplicationAttemptNotFoundException
                || failure instanceof ContainerNotFoundException) {
            return new ApiException(Code.NOT_FOUND, message);
        } else if (failure instanceof AccessControlException
                || DENIAL.matcher(message).find()) {
            return new ApiException(Reception.isAnonymous(caller) ? Code.UNAUTHORIZED : Code.FORBIDDEN, message);
        } else if (failure instanceof YarnException || failure instanceof IOException) {
            return new ApiException(Code.BAD_REQUEST, message);
        }
        return new IllegalStateException(failure);
    }
}
