package dev.heddle.autoscale.size;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JobKeyTest {
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "etl-2026-03-01 | etl-2026-12-31",
                "etl-20260301 | ETL-2026-12-31T04:00:00Z",
                "report for Monday 1 March 2026 | report for Tue 30 Jun 2026",
                "HIVE-0f8fad5b-d9cb-469f-a165-70867728950e | HIVE-7c9e6679-7425-40de-944b-e07fc1f90ae7",
                "build 3f2a9c1 | build 9bd07ee",
                "run 9 | run 10"
            })
    void runsOfOneJobShareAPattern(String one, String other) {
        assertThat(JobKey.pattern(one)).isEqualTo(JobKey.pattern(other));
    }

    @ParameterizedTest
    @CsvSource({"etl-users-1, etl-orders-1", "may, june", "market 1, decade 1"})
    void wordsStillTellJobsApart(String one, String other) {
        assertThat(JobKey.pattern(one)).isNotEqualTo(JobKey.pattern(other));
    }
}
