package dev.heddle.agent.logs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.heddle.agent.logs.UploadPolicy.Kind;
import dev.heddle.agent.logs.UploadPolicy.Sampling;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.hadoop.yarn.api.records.ApplicationAttemptId;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class UploadPolicyTest {
    private static ContainerId container(long number) {
        long epoch = 3L << 40;
        return ContainerId.newContainerId(
                ApplicationAttemptId.newInstance(ApplicationId.newInstance(1000, 1), 1), epoch | number);
    }

    /** The marks are for a master that succeeded, and for tasks that ended with 0, 1, 137, 143, -105 and -109. */
    @ParameterizedTest
    @CsvSource({
        "AllContainer,            x xxxxxx",
        "NoneContainer,           - ------",
        "AMOnly,                  x ------",
        "FailedContainer,         - -x--xx",
        "FailedOrKilledContainer, - -xxxxx",
        "AMOrFailedContainer,     x -x--xx",
        "SampleContainer,         x -xxxxx",
        "LimitSizeContainer,      x xxxxx-"
    })
    void eachOfStocksClassesKeepsWhatStockKeeps(String stem, String marks) {
        Kind kind = Kind.named("org.apache.hadoop.yarn.server.nodemanager.containermanager.logaggregation." + stem
                        + "LogAggregationPolicy")
                .orElseThrow();
        UploadPolicy policy = new UploadPolicy(kind, Sampling.parse("SR:0.0,MIN:0"));

        StringBuilder kept = new StringBuilder(policy.keeps(container(1), true, 0) ? "x " : "- ");
        Stream.of(0, 1, 137, 143, -105, -109)
                .forEach(status -> kept.append(policy.keeps(container(2), false, status) ? "x" : "-"));

        assertThat(kept).hasToString(marks);
    }

    @Test
    void aSampleHasTheFirstTasksAndAnEvenShareOfTheRest() {
        Sampling sampling = Sampling.parse("MIN:5, SR:0.3");

        assertThat(IntStream.rangeClosed(2, 6)).allMatch(number -> sampling.picks(container(number)));
        assertThat(IntStream.range(1, 1001)
                        .filter(step -> sampling.picks(container(step * 10L)))
                        .count())
                .isBetween(290L, 310L);
        assertThat(Sampling.parse("")).isEqualTo(new Sampling(20, 0.2));
        assertThat(Sampling.parse("SR:1.0E-4")).isEqualTo(new Sampling(20, 0.0001));
    }

    @ParameterizedTest
    @ValueSource(strings = {"SR:1.5", "SR:-1", "MIN:-1", "RATE:0.1", "SR"})
    void parametersThatMakeNoSenseAreRefused(String parameters) {
        assertThatThrownBy(() -> Sampling.parse(parameters)).hasMessageContaining("SR:0.2,MIN:20");
    }
}
