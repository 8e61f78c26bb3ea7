package dev.heddle.yarn.security;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.heddle.scheduler.queue.Governed;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class AllowanceTest {
    private long nanos;
    private final Allowance allowance = new Allowance("calls", new Governed<>(10, "the.rate"), 3, () -> nanos);

    private void call(String user, int times) {
        for (int i = 0; i < times; i++) {
            allowance.begin(user);
            allowance.end(user);
        }
    }

    @Test
    void aUserAtTheRateIsRefusedAndOthersAreNot() {
        call("ana", 10);
        assertThatThrownBy(() -> call("ana", 1)).hasMessageContainingAll("ana", "10 calls a second", "the.rate");
        call("bo", 10);

        nanos += ofMillis(250).toNanos();
        call("ana", 2);
        assertThatThrownBy(() -> call("ana", 1)).isInstanceOf(Allowance.OverLimit.class);
    }

    @Test
    void idlenessSavesUpNoMoreThanASecond() {
        call("ana", 1);
        nanos += ofSeconds(5).toNanos();

        call("ana", 10);
        assertThatThrownBy(() -> call("ana", 1)).isInstanceOf(Allowance.OverLimit.class);
    }

    @Test
    void callsUnderWayCountHoweverLongTheyLast() {
        IntStream.range(0, 3).forEach(call -> allowance.begin("ana"));
        nanos += ofHours(1).toNanos();

        assertThatThrownBy(() -> allowance.begin("ana")).hasMessageContaining("3 calls under way");
        allowance.end("ana");
        allowance.begin("ana");
    }
}
