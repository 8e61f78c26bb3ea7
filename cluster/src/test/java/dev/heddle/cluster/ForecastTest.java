package dev.heddle.cluster;

import static dev.heddle.cluster.scenario.Given.containers;
import static dev.heddle.cluster.scenario.Given.gib;
import static dev.heddle.cluster.scenario.Given.queue;
import static dev.heddle.cluster.scenario.Given.size;
import static dev.heddle.cluster.scenario.Job.job;
import static dev.heddle.cluster.scenario.Scenario.scenario;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.heddle.cluster.scenario.App;
import dev.heddle.cluster.scenario.Given;
import dev.heddle.cluster.scenario.Scenario;
import dev.heddle.scheduler.Forecast;
import dev.heddle.scheduler.queue.Preemption;
import dev.heddle.scheduler.queue.QueuePlan;
import dev.heddle.scheduler.queue.Tuning;
import dev.heddle.scheduler.reason.Reason;
import dev.heddle.scheduler.resource.ResourceTypes;
import org.junit.jupiter.api.Test;

class ForecastTest {
    private static Forecast forecast(Scenario cluster, Given.Draft... queues) {
        QueuePlan proposed =
                QueuePlan.of(queue("root", queues).spec(), cluster.plan().tuning());
        return Forecast.of(ResourceTypes.STANDARD, cluster.sketch(), cluster.plan(), proposed, () -> true);
    }

    private static Forecast.Outcome of(App app, Forecast forecast) {
        return forecast.outcomes().get(app.id().toString());
    }

    @Test
    void itChangesNothingAndThenComesTrue() {
        Scenario cluster = scenario()
                .queues(queue("etl"), queue("adhoc"))
                .preemption(Tuning.Preempting.Mode.ON, ofSeconds(15))
                .nodes(4, size(8, 8));
        App borrower = cluster.submit("adhoc", containers(32, gib(1)));
        App owner = cluster.submit("etl", containers(20, gib(2)));
        Preemption patient = new Preemption(ofMinutes(3), null, 0.5, false, true, true, null, 1, 1);
        Given.Draft[] next = {
            queue("etl").guaranteed(75).preemption(patient), queue("adhoc").guaranteed(25)
        };

        Forecast forecast = forecast(cluster, next);
        cluster.advance(ofMinutes(4));

        assertThat(forecast.settled()).isTrue();
        assertThat(of(borrower, forecast).preempted()).isEqualTo(24);
        assertThat(of(owner, forecast).started()).isEqualTo(12);
        assertThat(of(owner, forecast).waiting()).isEqualTo(8);
        assertThat(borrower.running()).hasSize(32);

        cluster.reload(next);
        cluster.advance(ofMinutes(4));
        assertThat(borrower.preempted()).hasSize(24);
        assertThat(owner.running()).hasSize(12);
    }

    @Test
    void aHigherLimitStartsAMasterAndALowerMaximumGivesItsReason() {
        Scenario cluster = scenario().queues(queue("one").maxRunning(1, 9)).nodes(1, size(8, 8));
        App first = cluster.submit(job("one", containers(2, gib(4))).master(gib(1)));
        App second = cluster.submit(job("one").master(gib(1)));

        assertThat(of(second, forecast(cluster, queue("one"))).started()).isEqualTo(1);
        assertThat(of(first, forecast(cluster, queue("one").atMost(50))).reasons())
                .extracting(Reason::code)
                .contains("queue-maximum");
        assertThatThrownBy(() -> forecast(cluster, queue("other")))
                .hasMessageContaining("root.one has 2 application(s)");
    }

    @Test
    void aGangFailsOnlyIfTheFileMakesItImpossible() {
        Scenario cluster = scenario().queues(queue("a"), queue("b")).nodes(1, size(8, 8));
        cluster.submit("a", containers(6, gib(1)));
        App gang = cluster.submit(job("b", containers(4, gib(1))).master(gib(1)).tags("heddle.gang=4"));
        cluster.advance(ofSeconds(100));
        Preemption slow = new Preemption(ofHours(1), null, 0.5, false, true, true, null, 1, 1);

        assertThat(of(gang, forecast(cluster, queue("a").preemption(slow), queue("b")))
                        .reasons())
                .contains(new Reason.GangForming(4, 4, 1, 500));
        Forecast.Outcome capped =
                of(gang, forecast(cluster, queue("a"), queue("b").atMost(25)));
        assertThat(capped.fails()).isTrue();
        assertThat(capped.reasons()).extracting(Reason::code).containsExactly("gang-impossible");
    }
}
