package dev.heddle.scheduler;

import dev.heddle.scheduler.queue.UserLimit;
import dev.heddle.scheduler.reason.Reason;
import dev.heddle.scheduler.resource.Resources;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Says why an application waits. Reasons are read off the present state, so a grant pays nothing for them. */
final class Explainer {
    private static final int MAX_ASKS = 16;
    private static final int PLACES_NAMED = 5;

    private final Gate gate;
    private final Gangs gangs;
    private final Placement placement;
    private final Topology topology;
    private final Conditions conditions;

    Explainer(Gate gate, Gangs gangs, Placement placement, Topology topology, Conditions conditions) {
        this.gate = gate;
        this.gangs = gangs;
        this.placement = placement;
        this.topology = topology;
        this.conditions = conditions;
    }

    List<Reason> why(Applicant applicant) {
        Set<Reason> reasons = new LinkedHashSet<>();
        if (!applicant.admitted) {
            reasons.addAll(
                    applicant.home.index.size() == 0 ? List.of(noNodes(applicant.home)) : gate.obstacles(applicant));
        } else if (applicant.formation != null && applicant.masterAsk == null) {
            reasons.add(gangs.progress(applicant.formation));
        }
        applicant.allAsks().filter(ask -> ask.count() > 0).limit(MAX_ASKS).forEach(ask -> explain(ask, reasons));
        return List.copyOf(reasons);
    }

    private void explain(Ask ask, Set<Reason> reasons) {
        Seat seat = ask.seat;
        Partition partition = seat.partition;
        Resources size = ask.shape.size();
        if (partition.index.size() == 0) {
            reasons.add(noNodes(partition));
            return;
        }
        partition.refresh();
        Reason neverFits = neverFits(ask);
        if (neverFits != null) {
            reasons.add(neverFits);
            return;
        }
        for (Account account = seat.account; account != null; account = account.above) {
            if (account.ceiling != null && !size.fitsIn(account.ceiling.less(account.used.value()))) {
                reasons.add(new Reason.QueueMaximum(
                        account.queue.path,
                        account.used.value(),
                        size,
                        conditions.counted(account.maximum),
                        account.terms().maximum().setting()));
            }
        }
        if (seat.tenant != null && seat.isOverUserLimit()) {
            reasons.add(userShare(seat.tenant));
        }
        if (!ask.applicant.admitted) {
            return;
        }
        List<Reservation> preempting =
                ask.reservations.stream().filter(Reservation::preempts).toList();
        if (!preempting.isEmpty()) {
            long killAt = preempting.stream()
                    .mapToLong(reservation -> reservation.killAt)
                    .max()
                    .orElseThrow();
            reasons.add(new Reason.Preempting(
                    preempting.stream()
                            .mapToInt(reservation -> reservation.victims.size())
                            .sum(),
                    Math.max(0, killAt - conditions.now + 999) / 1000));
        }
        boolean fitsSomewhere = partition.index.fitting().contains(ask.shape.number());
        if (ask.growth != null) {
            reasons.add(new Reason.NoRoomToGrow(ask.growth.grant().machine.name, size));
        } else if (!ask.total.relax || (fitsSomewhere && conditions.now < placement.takesAnyAt(ask))) {
            List<String> places = ask.places.values().stream()
                    .filter(row -> row.relax || !row.isRack())
                    .map(row -> row.place)
                    .toList();
            reasons.add(new Reason.Locality(
                    places.stream().limit(PLACES_NAMED).toList(),
                    !ask.total.relax,
                    places.stream().anyMatch(place -> !topology.in(place).isEmpty())));
        } else if (!fitsSomewhere) {
            reasons.add(new Reason.NoRoom(
                    partition.name, size, ask.count(), conditions.counted(partition.free()), ask.reservations.size()));
        } else if (ask.parked && placement.holdsBack(ask)) {
            reasons.add(new Reason.KeptTogether(size));
        } else if (ask.parked) {
            reasons.add(new Reason.RuledOut(
                    size,
                    (ask.master ? ask.applicant.masterAvoids : ask.applicant.blacklist).size(),
                    ask.constraint != null));
        }
    }

    private Reason noNodes(Partition partition) {
        return new Reason.NoNodes(partition.name, !topology.isEmpty());
    }

    private @Nullable Reason neverFits(Ask ask) {
        Resources size = ask.shape.size();
        Grant master = ask.applicant.masterGrant;
        Resources nearest = Resources.NONE;
        boolean besideMaster = false;
        for (NodeIndex.Model model : ask.seat.partition.index.models()) {
            boolean onlyTheMasters =
                    master != null && model.machines.size() == 1 && model.machines.get(0) == master.machine;
            Resources room = conditions.counted(
                    master != null && onlyTheMasters ? model.capacity.less(master.charged) : model.capacity);
            if (size.fitsIn(room)) {
                return null;
            }
            if (nearest.isNone()
                    || size.less(room).dominantShareOf(size)
                            < size.less(nearest).dominantShareOf(size)) {
                nearest = room;
                besideMaster = onlyTheMasters;
            }
        }
        return new Reason.NeverFits(size, nearest, besideMaster);
    }

    private static Reason userShare(Tenant tenant) {
        Account account = tenant.account;
        Tenancy tenancy = account.tenancy;
        double limit = tenancy.limit(tenant);
        boolean capped = tenancy.isCapped();
        UserLimit rule = tenancy.rule();
        // The setting is a percentage where the rule has a fraction.
        double needed = capped
                ? rule.factor().value() * tenant.share / limit
                : Math.min(100, Math.ceil(100 * tenant.share / Math.max(account.guaranteedShare(), account.share)));
        return new Reason.UserShare(
                tenant.user,
                account.queue.path,
                tenant.used.value(),
                account.partition.measure.times(limit),
                needed,
                (capped ? rule.factor() : rule.minimumFraction()).setting());
    }
}
