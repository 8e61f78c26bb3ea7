package dev.heddle.manager.notices;

import com.fasterxml.jackson.core.JacksonException;
import dev.heddle.api.Json;
import dev.heddle.api.Notice;
import dev.heddle.manager.writer.Threads;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Delivers one webhook's notices, on a thread of its own, so that a slow receiver delays nobody else. */
final class Courier implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Courier.class);
    private static final int MAX_WAITING = 10_000;
    private static final int MAX_IN_A_MESSAGE = 1_000;
    private static final int TIMEOUT_MILLIS = 10_000;
    private static final int MAX_REPLY_BYTES = 4_096;
    private static final int TOO_MANY_REQUESTS = 429;

    /** Lark answers 200 whatever happened, with a code in the body. This one says to slow down. */
    private static final int LARK_THROTTLED = 11_232;

    private static final Duration FIRST_PAUSE = Duration.ofSeconds(1);
    private static final Duration LONGEST_PAUSE = Duration.ofMinutes(5);
    private static final Duration PATIENCE = Duration.ofHours(1);

    /** Why a message was not taken, and how long the receiver wants to be left alone: null if trying again is pointless. */
    private record Failure(String cause, @Nullable Duration pause) {}

    private final NoticeConfig.Hook hook;
    private final String console;
    private final BlockingQueue<Notice> waiting = new LinkedBlockingQueue<>(MAX_WAITING);
    private final Thread thread = Threads.named("notify").newThread(this::run);
    private final AtomicLong sent = new AtomicLong();
    private final AtomicLong lost = new AtomicLong();
    private volatile @Nullable String trouble;

    Courier(NoticeConfig.Hook hook, String console) {
        this.hook = hook;
        this.console = console;
        thread.start();
    }

    void offer(Notice notice) {
        if (hook.wants(notice) && !waiting.offer(notice)) {
            lost.incrementAndGet();
        }
    }

    long sent() {
        return sent.get();
    }

    long lost() {
        return lost.get();
    }

    /** Why the last try failed, if it did. */
    Optional<String> trouble() {
        return Optional.ofNullable(trouble);
    }

    private void run() {
        try {
            for (long nextAllowed = 0;
                    ;
                    nextAllowed = Threads.steadyMillis() + hook.spacing().toMillis()) {
                List<Notice> notices = new ArrayList<>(List.of(waiting.take()));
                Thread.sleep(Math.max(hook.grouping().toMillis(), nextAllowed - Threads.steadyMillis()));
                waiting.drainTo(notices, MAX_IN_A_MESSAGE - 1);
                (deliver(hook.wording().message(UUID.randomUUID().toString(), notices, console)) ? sent : lost)
                        .addAndGet(notices.size());
            }
        } catch (InterruptedException stopping) {
            // What has not been sent is lost with the manager.
        }
    }

    private boolean deliver(Map<String, Object> message) throws InterruptedException {
        long deadline = Threads.steadyMillis() + PATIENCE.toMillis();
        for (long pause = FIRST_PAUSE.toMillis(); ; pause = Math.min(2 * pause, LONGEST_PAUSE.toMillis())) {
            Failure failure = post(message).orElse(null);
            if (failure == null) {
                trouble = null;
                return true;
            }
            String problem = "The webhook %s did not take a message: %s".formatted(hook, failure.cause());
            if (!problem.equals(trouble)) {
                LOG.warn("{}", problem);
            }
            trouble = problem;
            if (failure.pause() == null || Threads.steadyMillis() > deadline) {
                return false;
            }
            Thread.sleep(Math.max(pause, Math.min(failure.pause().toMillis(), PATIENCE.toMillis())));
        }
    }

    private Optional<Failure> post(Map<String, Object> message) {
        try {
            HttpURLConnection receiver = (HttpURLConnection) hook.url().toURL().openConnection();
            receiver.setConnectTimeout(TIMEOUT_MILLIS);
            receiver.setReadTimeout(TIMEOUT_MILLIS);
            receiver.setInstanceFollowRedirects(false);
            receiver.setRequestProperty("Content-Type", "application/json; charset=utf-8");
            receiver.setDoOutput(true);
            try {
                Json.MAPPER.writeValue(receiver.getOutputStream(), message);
                return judge(receiver);
            } finally {
                receiver.disconnect();
            }
        } catch (JacksonException e) {
            return Optional.of(new Failure("its answer is not Lark's. Check its format", null));
        } catch (IOException e) { // Its message may quote the address.
            return Optional.of(new Failure(e.getClass().getSimpleName(), Duration.ZERO));
        }
    }

    private Optional<Failure> judge(HttpURLConnection receiver) throws IOException {
        int status = receiver.getResponseCode();
        if (status / 100 != 2) {
            boolean mayPass =
                    status / 100 == 5 || status == TOO_MANY_REQUESTS || status == HttpURLConnection.HTTP_CLIENT_TIMEOUT;
            return Optional.of(new Failure(
                    "status " + status,
                    mayPass ? Duration.ofSeconds(receiver.getHeaderFieldInt("Retry-After", 0)) : null));
        }
        int code = hook.wording() == Wording.LARK
                ? Json.MAPPER
                        .readTree(receiver.getInputStream().readNBytes(MAX_REPLY_BYTES))
                        .path("code")
                        .asInt()
                : 0;
        return code == 0
                ? Optional.empty()
                : Optional.of(new Failure("Lark's code " + code, code == LARK_THROTTLED ? Duration.ZERO : null));
    }

    @Override
    public void close() {
        thread.interrupt();
    }
}
