package dev.heddle.scheduler;

import dev.heddle.scheduler.queue.QueuePlan;
import dev.heddle.scheduler.reason.Reason;
import dev.heddle.scheduler.resource.ResourceTypes;
import dev.heddle.scheduler.view.QueueStatus;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;

/**
 * Where a cluster would come to rest under a plan, if no container ended by itself and nothing more were asked for. It is
 * worked out by a scheduler of its own, on any thread.
 *
 * @param outcomes by application, oldest first
 * @param settled false if it was cut short, while containers were still being preempted
 */
public record Forecast(QueueStatus queues, Map<String, Outcome> outcomes, boolean settled) {
    private static final Duration HEARTBEAT = Duration.ofSeconds(1);

    /** One application's containers, its master's included, and why some still wait or it fails. */
    public record Outcome(int started, int preempted, long waiting, boolean fails, List<Reason> reasons) {}

    /**
     * Works it out.
     *
     * @param inForce the plan under which the sketch was taken
     * @param goOn is asked between rounds of preemption
     * @throws RefusedException if a running scheduler would refuse the proposed plan
     */
    public static Forecast of(
            ResourceTypes types, Sketch sketch, QueuePlan inForce, QueuePlan proposed, BooleanSupplier goOn) {
        Rehearsal rehearsal = new Rehearsal(new Scheduler(types, inForce, HEARTBEAT, Workers.NONE), sketch);
        return rehearsal.play(proposed, goOn);
    }
}
