package dev.heddle.scheduler;

import dev.heddle.scheduler.queue.QueuePlan;
import dev.heddle.scheduler.reason.Reason;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;

/** Fills a new scheduler from a {@link Sketch}, and plays it forward to a {@link Forecast}. */
final class Rehearsal {
    /** A round that marks victims decides nothing, and neither does one in which a wait begins. */
    private static final int QUIET_ROUNDS = 3;

    private final Scheduler scheduler;
    private final Map<String, Applicant> applicants = new LinkedHashMap<>();
    private final Map<Applicant, Integer> started = new HashMap<>();
    private final Map<Applicant, Integer> preempted = new HashMap<>();
    private final Map<Applicant, Reason> failed = new HashMap<>();
    private final Map<Applicant, Long> gangAges = new HashMap<>();

    Rehearsal(Scheduler scheduler, Sketch sketch) {
        this.scheduler = scheduler;
        scheduler.definePartitions(sketch.partitions());
        for (Sketch.OfApplicant each : sketch.applicants()) {
            Applicant applicant = scheduler.restore(each.queue(), each.terms(), each.admitted());
            applicant.estimates = each.estimates();
            applicants.put(each.terms().id(), applicant);
        }
        sketch.machines().forEach(this::add);
        scheduler.advanceTo(0);
        for (Sketch.OfApplicant each : sketch.applicants()) {
            Applicant applicant =
                    Objects.requireNonNull(applicants.get(each.terms().id()));
            if (each.terms().gang() != null) {
                gangAges.put(applicant, each.gangAgeMillis());
            }
            if (each.masterWaits()) {
                scheduler.beginAttempt(applicant, Set.of());
            }
            scheduler.ask(applicant, each.asks(), each.blacklist(), List.of());
        }
    }

    private void add(Sketch.OfMachine copy) {
        Machine machine = scheduler.machines().add(copy.name(), copy.host(), copy.rack());
        if (copy.open()) {
            scheduler.machines().open(machine, copy.partition(), copy.capacity(), copy.attributes());
        }
        for (Sketch.OfGrant grant : copy.grants()) {
            Applicant owner = applicants.get(grant.applicant());
            if (owner != null) {
                scheduler.advanceTo(-grant.ageMillis());
                scheduler.adopt(owner, machine, grant.partition(), grant.facts());
            }
        }
    }

    Forecast play(QueuePlan plan, BooleanSupplier goOn) {
        scheduler.replacePlan(plan);
        round(0);
        long now = longestTimeout().toMillis();
        int quiet = 0;
        while (quiet < QUIET_ROUNDS && goOn.getAsBoolean()) {
            now += plan.tuning().preemption().grace().toMillis() + Parking.RETRY_MILLIS;
            quiet = round(now) ? 0 : quiet + 1;
        }
        Map<String, Forecast.Outcome> outcomes = new LinkedHashMap<>();
        applicants.forEach((id, applicant) -> outcomes.put(id, outcome(applicant)));
        return new Forecast(scheduler.queues(), outcomes, quiet == QUIET_ROUNDS);
    }

    private Forecast.Outcome outcome(Applicant applicant) {
        Reason failure = failed.get(applicant);
        return new Forecast.Outcome(
                started.getOrDefault(applicant, 0),
                preempted.getOrDefault(applicant, 0),
                applicant.allAsks().mapToLong(Ask::count).sum(),
                failure != null,
                failure != null ? List.of(failure) : applicant.isWaiting() ? scheduler.why(applicant) : List.of());
    }

    private Duration longestTimeout() {
        return scheduler
                .queues()
                .flattened()
                .map(queue -> queue.spec().preemption())
                .flatMap(rules -> Stream.concat(
                        Stream.ofNullable(rules.guaranteeTimeout()), Stream.ofNullable(rules.fairShareTimeout())))
                .max(Comparator.naturalOrder())
                .orElse(Duration.ZERO);
    }

    /** Says whether anything happened. */
    private boolean round(long now) {
        scheduler.advanceTo(now);
        // With no container ending, every gang that waits would time out. That would say nothing about the plan.
        gangAges.forEach((applicant, age) -> {
            if (applicant.formation != null) {
                applicant.formation.beganAt = now - age;
            }
        });
        boolean granted = count(scheduler.pass());
        boolean taken = count(scheduler.tick());
        return count(scheduler.pass()) || granted || taken;
    }

    private boolean count(List<Decision> decisions) {
        boolean any = false;
        for (Decision decision : decisions) {
            if (decision instanceof Decision.Granted granted) {
                scheduler.delivered(granted.grant());
                started.merge(granted.grant().applicant(), 1, Integer::sum);
                any = true;
            } else if (decision instanceof Decision.Preempt preempt
                    && !failed.containsKey(preempt.victim().applicant())) {
                scheduler.release(preempt.victim());
                preempted.merge(preempt.victim().applicant(), 1, Integer::sum);
                any = true;
            } else if (decision instanceof Decision.GangFailed failure && !failed.containsKey(failure.applicant())) {
                fail(failure.applicant(), failure.reason());
                any = true;
            }
        }
        return any;
    }

    private void fail(Applicant applicant, Reason reason) {
        failed.put(applicant, reason);
        scheduler.endAttempt(applicant);
        if (applicant.masterGrant != null) {
            scheduler.release(applicant.masterGrant);
        }
        scheduler.remove(applicant);
    }
}
