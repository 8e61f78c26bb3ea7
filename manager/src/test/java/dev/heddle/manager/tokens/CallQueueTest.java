package dev.heddle.manager.tokens;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.heddle.manager.writer.Threads;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.OptionalLong;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CallQueueTest {
    @TempDir
    Path folder;

    private final CountDownLatch recovered = new CountDownLatch(1);
    private CallQueue calls;

    @BeforeEach
    void start() throws IOException {
        calls = new CallQueue(Given.config(folder, "yarn.resourcemanager.delegation-token-renewer.thread-count=10"));
    }

    @AfterEach
    void stop() {
        calls.close();
    }

    private CompletableFuture<String> hang(String service, String user) {
        return calls.call(service, user, OptionalLong.empty(), () -> {
            recovered.await();
            return service;
        });
    }

    private static OptionalLong in(long millis) {
        return OptionalLong.of(Threads.steadyMillis() + millis);
    }

    @Test
    void neitherOneServiceNorOneUserGetsAllThreads() {
        List<CompletableFuture<String>> stuck = IntStream.range(0, 30)
                .boxed()
                .flatMap(i -> Stream.of(hang("dead", "user" + i), hang("service" + i, "greedy")))
                .toList();
        assertThat(calls.call("well", "ana", in(60_000), () -> "renewed").join())
                .isEqualTo("renewed");
        assertThat(stuck).noneMatch(CompletableFuture::isDone);
        recovered.countDown();
        assertThat(stuck).allMatch(call -> call.join() != null);
    }

    @Test
    void aSubmissionGoesBeforeRoutineRenewals() {
        hang("hdfs", "ana");
        Queue<String> order = new ConcurrentLinkedQueue<>();
        CompletableFuture<?> routine = calls.call("hdfs", "ana", OptionalLong.empty(), () -> order.add("routine"));
        calls.call("hdfs", "bo", in(60_000), () -> order.add("submission"));
        recovered.countDown();
        routine.join();
        assertThat(order).containsExactly("submission", "routine");
    }

    @Test
    void aCallThatIsOverdueFailsAndFreesItsThread() {
        CompletableFuture<?> overdue = calls.call("hdfs", "ana", in(200), () -> recovered.await(1, TimeUnit.HOURS));
        assertThatThrownBy(overdue::join).hasCauseInstanceOf(TimeoutException.class);
        assertThat(calls.call("hdfs", "ana", in(60_000), () -> "renewed").join())
                .isEqualTo("renewed");
    }

    @Test
    void aCallThatIsOverdueBeforeItsTurnIsNeverMade() {
        hang("hdfs", "ana");
        AtomicBoolean made = new AtomicBoolean();
        assertThatThrownBy(calls.call("hdfs", "ana", in(50), () -> made.getAndSet(true))::join)
                .hasCauseInstanceOf(TimeoutException.class);
        recovered.countDown();
        calls.call("hdfs", "ana", OptionalLong.empty(), () -> "renewed").join();
        assertThat(made).isFalse();
    }

    @Test
    void whatWaitsWhenTheTenureEndsIsToldToTryAgain() {
        List<CompletableFuture<String>> open = List.of(hang("hdfs", "ana"), hang("hdfs", "ana"));
        calls.close();
        assertThat(open)
                .allSatisfy(
                        call -> assertThatThrownBy(call::join).hasCauseInstanceOf(RejectedExecutionException.class));
    }
}
