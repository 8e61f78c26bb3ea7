package dev.heddle.scheduler;

import dev.heddle.scheduler.queue.Amount;
import dev.heddle.scheduler.resource.Resources;
import dev.heddle.scheduler.resource.Tally;
import dev.heddle.scheduler.view.Load;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Reads a partition's {@link Load} off the present state, so a grant pays nothing for it. It looks at every container once. */
final class Shortfall {
    private static final int MAX_KINDS = 4096;

    private final Partition partition;
    private final Gate gate;
    private final Placement placement;
    private final Conditions conditions;
    private final Map<Ask, Ages> ages = new HashMap<>();
    private final Map<Load.Waiting, Long> kinds = new LinkedHashMap<>();

    /** What the asks counted so far would add to a queue or a user. */
    private final Map<Contender, Resources> added = new HashMap<>();

    private final Map<Queue, Integer> admissions = new HashMap<>();

    private static final class Ages {
        long count;
        long sum;
        long least = Long.MAX_VALUE;
    }

    Shortfall(Partition partition, Gate gate, Placement placement, Conditions conditions) {
        this.partition = partition;
        this.gate = gate;
        this.placement = placement;
        this.conditions = conditions;
    }

    Load read() {
        partition.refresh();
        List<Load.Running> running = running();
        int applications = (int) partition.root.seatsBelow().toList().stream()
                .filter(seat -> seat.waitingCount > 0 && count(seat))
                .count();
        List<Load.Waiting> waiting = new ArrayList<>();
        kinds.forEach((kind, count) -> waiting.add(
                new Load.Waiting(kind.size(), count, kind.ageMillis(), kind.stuckMillis(), kind.together())));
        return new Load(waiting, applications, running);
    }

    private List<Load.Running> running() {
        Map<Long, Tally> byAge = new TreeMap<>();
        for (NodeIndex.Model model : partition.index.models()) {
            for (Machine machine : model.machines) {
                for (Grant grant : machine.grants) {
                    if (!grant.master) {
                        long age = conditions.now - grant.grantedAt;
                        byAge.computeIfAbsent(rounded(age), key -> new Tally(conditions.types))
                                .add(grant.charged, 1);
                        noteAge(grant, age);
                    }
                }
            }
        }
        return byAge.entrySet().stream()
                .map(each -> new Load.Running(each.getValue().value(), each.getKey()))
                .toList();
    }

    private void noteAge(Grant grant, long age) {
        Ask ask = grant.seat.waitingCount == 0 ? null : grant.applicant().asks.get(grant.key);
        if (ask != null) {
            Ages of = ages.computeIfAbsent(ask, key -> new Ages());
            of.count++;
            of.sum += age;
            of.least = Math.min(of.least, age);
        }
    }

    /** Says whether any of its asks counted. */
    private boolean count(Seat seat) {
        Applicant applicant = seat.applicant;
        if (!applicant.admitted && !wouldBeAdmitted(applicant)) {
            return false;
        }
        boolean counted = false;
        for (Ask ask : applicant.allAsks().toList()) {
            long count = ask.seat == seat && ask.count() > 0 && wouldTakeANewNode(ask) ? withinLimits(ask) : 0;
            if (count > 0) {
                note(ask, applicant.admitted ? count : roomForMaster(seat));
                counted = true;
            }
        }
        return counted;
    }

    private boolean wouldBeAdmitted(Applicant applicant) {
        List<Queue> lineage = applicant.queue.lineage();
        if (!gate.onlyLacksRoom(applicant)
                || lineage.stream()
                        .anyMatch(queue -> queue.running + admissions.getOrDefault(queue, 0)
                                >= queue.spec.admission().maxRunning().value())) {
            return false;
        }
        lineage.forEach(queue -> admissions.merge(queue, 1, Integer::sum));
        return true;
    }

    /** Where masters may hold a tenth of the nodes, one more needs ten times its size. */
    private static long roomForMaster(Seat seat) {
        double fraction = seat.account.terms().mastersFraction().value();
        return fraction > 0 ? (long) Math.ceil(1 / fraction) : 1;
    }

    /** An ask that passes over an empty node would pass over the next, and nothing says that a new one meets a constraint. */
    private boolean wouldTakeANewNode(Ask ask) {
        Gangs.Formation gang = ask.master ? null : ask.applicant.formation;
        if (!ask.total.relax || ask.growth != null) {
            return false;
        }
        if (gang != null || !ask.applicant.admitted) {
            return gang == null || gang.isComplete();
        }
        if (ask.constraint != null) {
            return !partition.index.fitting().contains(ask.shape.number());
        }
        Machine emptiest = partition.index.find(ask.shape, true, machine -> placement.accepts(ask, machine));
        return emptiest == null || !emptiest.grants.isEmpty();
    }

    private long withinLimits(Ask ask) {
        Resources size = ask.shape.size();
        Seat seat = ask.seat;
        List<Contender> holders = new ArrayList<>();
        long count = ask.count();
        for (Account account = seat.account; account != null; account = account.above) {
            count = Math.min(count, left(account, maximum(account)).holds(size));
            holders.add(account);
        }
        if (seat.tenant != null
                && seat.account.tenancy.cap(seat.tenant) < 1
                && !partition.total().isNone()) {
            // A user may pass the limit by one container.
            Resources limit = partition.total().times(seat.account.tenancy.cap(seat.tenant));
            count = seat.isOverUserLimit() && seat.account.tenancy.isCapped()
                    ? 0
                    : Math.min(count, left(seat.tenant, limit.plus(size)).holds(size));
            holders.add(seat.tenant);
        }
        Resources more = size.times((double) count);
        holders.forEach(holder -> added.merge(holder, more, Resources::plus));
        return count;
    }

    private Resources left(Contender holder, Resources limit) {
        return limit.less(holder.used.value()).less(added.getOrDefault(holder, Resources.NONE));
    }

    /** An absolute maximum binds even while the partition is smaller, when the books have no ceiling for it. */
    private Resources maximum(Account account) {
        Amount amount = account.terms().maximum().value();
        return Resources.generate(
                conditions.types.count(),
                type -> amount.part(type) instanceof Amount.Absolute absolute
                        ? absolute.amount()
                        : account.ceiling == null ? Resources.UNLIMITED : account.ceiling.get(type));
    }

    private void note(Ask ask, long count) {
        long waited = conditions.now - ask.since;
        Ages of = ages.get(ask);
        Load.Waiting kind = new Load.Waiting(
                ask.shape.size(),
                0,
                rounded(of == null ? waited : of.sum / of.count),
                rounded(of == null ? waited : Math.min(waited, of.least)),
                !ask.master && ask.applicant.formation != null);
        if (kinds.size() < MAX_KINDS || kinds.containsKey(kind)) {
            kinds.merge(kind, count, Long::sum);
        }
    }

    /** Keeps the three leading bits. */
    private static long rounded(long millis) {
        return millis & -Math.max(1, Long.highestOneBit(millis) >> 2);
    }
}
