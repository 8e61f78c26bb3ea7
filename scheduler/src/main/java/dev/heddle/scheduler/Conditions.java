package dev.heddle.scheduler;

import dev.heddle.scheduler.ask.Role;
import dev.heddle.scheduler.index.Shapes;
import dev.heddle.scheduler.queue.QueuePlan;
import dev.heddle.scheduler.queue.Tuning;
import dev.heddle.scheduler.resource.ResourceTypes;
import dev.heddle.scheduler.resource.Resources;
import java.time.Duration;

/** The configuration in force and the time, which every part of the scheduler reads and only {@link Scheduler} sets. */
final class Conditions {
    final ResourceTypes types;
    final Duration heartbeat;
    final Shapes shapes;

    /** The index of the GPU type, or -1. */
    final int gpu;

    QueuePlan plan;

    /** Steady milliseconds. */
    long now;

    private long serial;

    Conditions(ResourceTypes types, QueuePlan plan, Duration heartbeat) {
        this.types = types;
        this.plan = plan;
        this.heartbeat = heartbeat;
        shapes = new Shapes(types);
        gpu = types.indexOf(ResourceTypes.GPU);
    }

    Tuning tuning() {
        return plan.tuning();
    }

    boolean isElastic() {
        return tuning().packing().elastic();
    }

    /** The part of an amount that the books count. */
    Resources counted(Resources amount) {
        return tuning().memoryOnly() ? amount.with(Resources.CORES, 0) : amount;
    }

    /** What the books hold for a container of an application's. */
    Resources charge(Resources size, Applicant.Terms terms) {
        return counted(gpu >= 0 && size.get(gpu) == Resources.WHOLE ? size.with(gpu, terms.gpuShare()) : size);
    }

    /** The same, lowered by the estimate for its role. */
    Resources charge(Resources size, Applicant applicant, Role role) {
        return applicant.estimates.charge(role, charge(size, applicant.terms));
    }

    /** Breaks ties by age. */
    long nextSerial() {
        return serial++;
    }
}
