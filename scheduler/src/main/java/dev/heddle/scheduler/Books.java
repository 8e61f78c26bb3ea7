package dev.heddle.scheduler;

import dev.heddle.scheduler.resource.Resources;
import java.util.Objects;

/** The one place where a grant enters or leaves the books of its machine, its application and its queues. */
final class Books {
    private final Asks asks;
    private final Topology topology;
    private final Gathering gathering;
    private final Conditions conditions;

    Books(Asks asks, Topology topology, Gathering gathering, Conditions conditions) {
        this.gathering = gathering;
        this.asks = asks;
        this.topology = topology;
        this.conditions = conditions;
    }

    Grant grant(Ask ask, Machine machine) {
        Seat seat = machine.partition == ask.seat.partition ? ask.seat : Objects.requireNonNull(ask.guestSeat);
        Grant.Facts facts =
                new Grant.Facts(ask.key, ask.size, machine.pickDevices(ask.shape.size()), ask.tags, ask.master);
        Grant grant = new Grant(seat, machine, facts, ask.shape.size(), conditions.now);
        enter(grant);
        if (!grant.devices.isEmpty()) {
            machine.partition.gpuDemand.granted(grant.charged, ask.constraint);
        }
        asks.take(ask, grant);
        return grant;
    }

    void enter(Grant grant) {
        grant.machine.partition.occupy(grant.machine, grant);
        count(grant, 1);
        if (grant.master) {
            grant.applicant().masterGrant = grant;
        }
    }

    void change(Grant grant, Resources size, Resources charged) {
        Reservation markedFor = grant.markedFor;
        if (markedFor != null) {
            markedFor.unmark(grant);
        }
        grant.machine.partition.vacate(grant.machine, grant);
        count(grant, -1);
        grant.size = size;
        grant.charged = charged;
        enter(grant);
        if (markedFor != null) {
            markedFor.mark(grant);
        }
    }

    void release(Grant grant) {
        if (grant.growth != null) {
            asks.close(grant.growth);
        }
        grant.seat.preemptedAt = grant.markedFor == null ? 0 : grant.seat.entitlement;
        if (grant.markedFor != null) {
            grant.markedFor.unmark(grant);
        }
        grant.machine.partition.vacate(grant.machine, grant);
        count(grant, -1);
        asks.putBack(grant);
        if (grant.applicant().masterGrant == grant) {
            grant.applicant().masterGrant = null;
        }
    }

    private void count(Grant grant, int sign) {
        Applicant applicant = grant.applicant();
        applicant.granted.add(grant.size, sign);
        applicant.containers += sign;
        applicant.queue.lastActivityAt = conditions.now;
        grant.seat.charge(grant.charged, sign);
        topology.countTags(grant, sign);
        gathering.booked(grant, sign);
    }
}
