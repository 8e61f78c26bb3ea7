package dev.heddle.api.merge;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.heddle.api.ApiException;
import dev.heddle.api.ApiException.Code;
import dev.heddle.api.Gap;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Asks clusters at once on behalf of one request, and notes which did not answer. One that was silent is not asked again, so a page
 * that makes many calls waits for it only once. For one thread.
 *
 * @param <C> how a cluster is called
 */
public final class Fan<C> {
    /** A cluster. Reaching it may wait, or throw an {@link ApiException}. */
    public record Part<C>(String name, Supplier<C> cluster, Executor threads) {}

    private record Reply<T>(
            String cluster, @Nullable T answer, @Nullable ApiException refusal) {}

    private final List<Part<C>> parts;
    private final Duration deadline;
    private final Map<String, ApiException> refusals;

    public Fan(List<Part<C>> parts, Duration deadline) {
        this(parts, deadline, new TreeMap<>());
    }

    private Fan(List<Part<C>> parts, Duration deadline, Map<String, ApiException> refusals) {
        this.parts = List.copyOf(parts);
        this.deadline = deadline;
        this.refusals = refusals;
    }

    public List<String> names() {
        return parts.stream().map(Part::name).toList();
    }

    public List<Gap> gaps() {
        return refusals.entrySet().stream()
                .map(each -> new Gap(each.getKey(), each.getValue().body().message()))
                .toList();
    }

    Fan<C> only(String name) {
        return new Fan<>(List.of(part(name)), deadline, refusals);
    }

    /** To be called on the caller's own thread. */
    public C cluster(String name) {
        return part(name).cluster().get();
    }

    /** For what cannot be done to several clusters at once. */
    String sole() {
        if (parts.size() != 1) {
            throw new ApiException(
                    Code.BAD_REQUEST,
                    "This is for one cluster at a time. Name it with ?cluster= or --cluster: "
                            + String.join(", ", names()) + ".");
        }
        return parts.get(0).name();
    }

    /** The answers, in the clusters' order. Refuses if there are none. */
    <T> Map<String, T> fromEach(Function<C, T> question) {
        Map<String, T> answers = new LinkedHashMap<>();
        List<Reply<T>> replies = ask(question, deadline);
        for (Reply<T> reply : replies) {
            if (reply.refusal() == null) {
                answers.put(reply.cluster(), requireNonNull(reply.answer()));
            } else {
                refusals.put(reply.cluster(), reply.refusal());
            }
        }
        if (answers.isEmpty()) {
            throw failure(replies, "No cluster answers.");
        }
        return answers;
    }

    /** The answers of those that know the subject. Refuses if none does. */
    <T> Map<String, T> whereKnown(Function<C, T> question) {
        List<Reply<T>> replies = ask(question, deadline);
        for (Reply<T> reply : replies) {
            if (reply.refusal() != null && reply.refusal().code() != Code.NOT_FOUND) {
                refusals.put(reply.cluster(), reply.refusal());
            }
        }
        return known(replies);
    }

    /** The first cluster to answer at all, and any that do within the grace after it. The others leave no gap. */
    <T> Map<String, T> firstThatKnow(Function<C, T> question, Duration grace) {
        return known(ask(question, grace));
    }

    private <T> Map<String, T> known(List<Reply<T>> replies) {
        Map<String, T> answers = new LinkedHashMap<>();
        replies.forEach(
                reply -> Optional.ofNullable(reply.answer()).ifPresent(answer -> answers.put(reply.cluster(), answer)));
        if (answers.isEmpty()) {
            throw failure(replies, "No cluster that answers knows of this.");
        }
        return answers;
    }

    /** Something is not found only if every cluster that could have it says so. */
    private static <T> ApiException failure(List<Reply<T>> replies, String summary) {
        List<Reply<T>> silent =
                replies.stream().filter(reply -> isSilence(reply.refusal())).toList();
        Optional<ApiException> clearest = replies.stream()
                .map(reply -> requireNonNull(reply.refusal()))
                .filter(refusal -> !isSilence(refusal) && (silent.isEmpty() || !isVague(refusal)))
                .min(Comparator.<ApiException, Boolean>comparing(Fan::isVague)
                        .thenComparing(refusal -> refusal.code() == Code.UNSUPPORTED));
        return clearest.orElseGet(() -> new ApiException(
                Code.UNAVAILABLE,
                summary
                        + silent.stream()
                                .map(reply -> " %s: %s"
                                        .formatted(
                                                reply.cluster(),
                                                requireNonNull(reply.refusal()).getMessage()))
                                .collect(joining())));
    }

    private static boolean isSilence(@Nullable ApiException refusal) {
        return refusal != null && refusal.code().status() == Code.UNAVAILABLE.status();
    }

    private static boolean isVague(ApiException refusal) {
        return refusal.code() == Code.NOT_FOUND || refusal.code() == Code.UNSUPPORTED;
    }

    /** A reply for each cluster, in their order. After an answer, the rest are awaited for {@code grace} at most. */
    private <T> List<Reply<T>> ask(Function<C, T> question, Duration grace) {
        BlockingQueue<Reply<T>> arrived = new LinkedBlockingQueue<>();
        List<Future<?>> calls = new ArrayList<>();
        for (Part<C> part : parts) {
            FutureTask<?> call = new FutureTask<>(() -> arrived.add(reply(part, question)));
            calls.add(call);
            try {
                if (isSilence(refusals.get(part.name()))) {
                    arrived.add(new Reply<>(part.name(), null, refusals.get(part.name())));
                } else {
                    part.threads().execute(call);
                }
            } catch (RejectedExecutionException e) {
                arrived.add(silence(part, "Too many calls to it are under way."));
            }
        }
        Map<String, Reply<T>> replies = new HashMap<>();
        long end = System.nanoTime() + deadline.toNanos();
        try {
            while (replies.size() < parts.size()) {
                Reply<T> reply = arrived.poll(end - System.nanoTime(), TimeUnit.NANOSECONDS);
                if (reply == null) {
                    break;
                }
                replies.put(reply.cluster(), reply);
                if (reply.answer() != null) {
                    long now = System.nanoTime();
                    end = now + Math.min(end - now, grace.toNanos());
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } finally {
            calls.forEach(call -> call.cancel(true));
        }
        return parts.stream()
                .map(part -> replies.computeIfAbsent(
                        part.name(),
                        name -> silence(part, "It has not answered in %d ms.".formatted(deadline.toMillis()))))
                .toList();
    }

    private <T> Reply<T> reply(Part<C> part, Function<C, T> question) {
        try {
            return new Reply<>(part.name(), question.apply(part.cluster().get()), null);
        } catch (ApiException e) {
            return new Reply<>(part.name(), null, e);
        } catch (RuntimeException e) {
            return new Reply<>(part.name(), null, new ApiException(Code.INTERNAL, "Its answer cannot be used: " + e));
        }
    }

    private <T> Reply<T> silence(Part<C> part, String cause) {
        return new Reply<>(part.name(), null, new ApiException(Code.UNAVAILABLE, cause));
    }

    private Part<C> part(String name) {
        return parts.stream()
                .filter(part -> part.name().equals(name))
                .findAny()
                .orElseThrow(() -> new ApiException(
                        Code.BAD_REQUEST,
                        "No cluster is named '%s'. Known: %s.".formatted(name, String.join(", ", names()))));
    }
}
