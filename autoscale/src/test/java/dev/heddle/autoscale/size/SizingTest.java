package dev.heddle.autoscale.size;

import static java.time.Duration.ofDays;
import static java.time.Duration.ofHours;
import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.cluster.id.ApplicationKey;
import dev.heddle.scheduler.ask.Role;
import dev.heddle.scheduler.resource.Resources;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntToLongFunction;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class SizingTest {
    private static final long HOUR = ofHours(1).toMillis();
    private static final long DAY = ofDays(1).toMillis();
    private static final Role TASK = new Role(false, 20);
    private static final Resources ASKED = Resources.ofMibAndCores(8192, 4);

    private Job job = new Job(new JobKey("ana", "etl"), "", List.of());
    private int day;

    private RunMeter start() {
        return new RunMeter(job, new ApplicationKey(1, day), day * DAY);
    }

    private void runDaily(int runs, IntToLongFunction peakOnDay) {
        for (int i = 0; i < runs; i++, day++) {
            RunMeter meter = start();
            long peak = peakOnDay.applyAsLong(day);
            meter.read(TASK, ASKED, Resources.of(peak, 900), peak, day * DAY);
            meter.ended(TASK, ASKED, peak, false, day * DAY);
            job = job.with(meter.run(true), "");
        }
    }

    private long charge() {
        return job.estimates(day * DAY).charge(TASK, ASKED).memoryMib();
    }

    @Test
    void aJobIsChargedInFullUntilItHasRunThreeTimes() {
        runDaily(2, any -> 600);
        assertThat(charge()).isEqualTo(8192);
        runDaily(1, any -> 600);
        assertThat(charge()).isBetween(630L, 750L);
        assertThat(job.estimates(day * DAY).charge(Role.MASTER, ASKED)).isEqualTo(ASKED);
        assertThat(job.advice(TASK, day * DAY)).isEqualTo(Resources.ofMibAndCores(768, 1));
    }

    @Test
    void aWeeklyPeakIsPaidForOnlyOnItsDay() {
        runDaily(27, each -> each % 7 == 0 ? 1400 : 1000);
        assertThat(charge()).isBetween(1000L, 1150L);
        assertThat(job.advice(TASK, day * DAY).memoryMib()).isGreaterThan(1400);
        runDaily(1, any -> 1000);
        assertThat(charge()).isBetween(1400L, 1600L);
    }

    @Test
    void aStepUpIsFollowedAtOnceAndAStepDownAfterAWeek() {
        runDaily(20, any -> 1000);
        runDaily(1, any -> 2000);
        assertThat(charge()).isBetween(2000L, 2300L);
        runDaily(10, any -> 2000);
        runDaily(2, any -> 500);
        assertThat(charge()).isGreaterThan(2000);
        runDaily(6, any -> 500);
        assertThat(charge()).isBetween(500L, 600L);
        assertThat(job.runs()).hasSize(Job.MAX_RUNS);
    }

    @Test
    void theEstimateRisesWithinARunWhenAContainerGivesWay() {
        runDaily(5, any -> 1000);
        RunMeter meter = start();
        meter.ended(TASK, ASKED, 1300, true, day * DAY);
        assertThat(meter.estimates(day * DAY).charge(TASK, ASKED).memoryMib()).isGreaterThan(1900);
    }

    @Test
    void aStreamingJobIsChargedLessAtNightAndMoreAheadOfItsPeakEvenAcrossARestart() {
        RunMeter meter = start();
        Map<Long, Long> chargeAt = new HashMap<>();
        for (long hour = 0; hour < 24 * 10; hour++) {
            if (hour == 30) {
                job = job.with(meter.run(true), "");
                meter = start();
            }
            chargeAt.put(hour, meter.estimates(hour * HOUR).charge(TASK, ASKED).memoryMib());
            long used = hour % 24 >= 18 && hour % 24 < 22 ? 6000 : 1000;
            meter.read(TASK, ASKED, Resources.of(used, used / 2), used, hour * HOUR);
        }
        assertThat(chargeAt.get(12L)).as("on the first day").isEqualTo(8192);
        assertThat(chargeAt.get(24 + 12L)).as("off-peak").isBetween(1000L, 1200L);
        assertThat(chargeAt.get(24 + 17L)).as("an hour ahead").isBetween(6000L, 7200L);
        assertThat(chargeAt.get(48 + 2L)).as("after the peak").isBetween(1000L, 1200L);
        assertThat(meter.run(true).roles().get(0).days().peaks()).hasSizeLessThan(170);
    }

    @Test
    void percentilesAreKeptWithoutTheReadings() {
        RunMeter meter = start();
        LongStream.rangeClosed(1, 100_000).forEach(mib -> meter.read(TASK, ASKED, Resources.of(mib, 0), mib, 0));
        Spread memory = meter.run(true).roles().get(0).memoryMib();
        assertThat(memory.median()).isBetween(50_000L, 53_200L);
        assertThat(memory.p95()).isBetween(95_000L, 100_000L);
        assertThat(memory.peak()).isEqualTo(100_000);
    }

    @Test
    void runsThatFailEarlyLowerNothingAndPushNoWholeRunOut() {
        runDaily(3, any -> 1000);
        for (int crash = 0; crash < 40; crash++, day++) {
            RunMeter meter = start();
            meter.ended(TASK, ASKED, 5, false, day * DAY);
            job = job.with(meter.run(false), "");
        }
        assertThat(charge()).isBetween(1000L, 1300L);
    }

    @Test
    void coresThatWereNeverReadStayAsAsked() {
        RunMeter meter = start();
        meter.ended(TASK, ASKED, 500, false, 0);
        assertThat(job.with(meter.run(true), "").advice(TASK, 0).milliCores()).isEqualTo(4000);
    }
}
