package dev.heddle.bench.core;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class RecurringJobsTest {
    @Test
    void sizesLeaveLittleSlackAndKillFewTasks() {
        RecurringJobs model = new RecurringJobs();
        IntStream.rangeClosed(1, 10).forEach(model::play);
        assertThat(model.heddle.slackPercent()).as("seeds 1 to 10").isLessThanOrEqualTo(23);
        assertThat(model.heddle.killedPercent()).as("seeds 1 to 10").isLessThanOrEqualTo(1);
    }
}
