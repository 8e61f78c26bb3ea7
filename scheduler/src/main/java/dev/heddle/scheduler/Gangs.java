package dev.heddle.scheduler;

import dev.heddle.scheduler.ask.Gang;
import dev.heddle.scheduler.reason.Reason;
import dev.heddle.scheduler.resource.Resources;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Grants gangs all at once. Two rules keep them from deadlocking one another: in each partition only the oldest gang may
 * hold room while it forms, and a gang's master is admitted only if every forming gang still fits beside it.
 */
final class Gangs {
    private final Partitions partitions;
    private final Placement placement;
    private final Books books;
    private final Sizes sizes;
    private final Conditions conditions;

    /** Oldest first. */
    private final Set<Formation> forming = new LinkedHashSet<>();

    /** A gang that has not been granted yet. */
    static final class Formation {
        private final Applicant applicant;
        private final Gang gang;

        private final List<Grant> held = new ArrayList<>();

        /** What its first containers need, once its master has asked for enough; else empty. */
        private Map<Resources, Long> needs = Map.of();

        private long askedAt;

        /** Only a {@link Rehearsal} moves it. */
        long beganAt;

        private boolean hoards;

        /** After a try that failed it waits for the next tick, since each try costs as much as the gang is large. */
        private boolean rests;

        private Formation(Applicant applicant, Gang gang, long now) {
            this.applicant = applicant;
            this.gang = gang;
            beganAt = now;
        }

        boolean competes() {
            return !needs.isEmpty() && !rests;
        }

        /** Whether its master has asked for the whole gang. */
        boolean isComplete() {
            return !needs.isEmpty();
        }

        boolean hoards() {
            return hoards;
        }
    }

    Gangs(Partitions partitions, Placement placement, Books books, Sizes sizes, Conditions conditions) {
        this.partitions = partitions;
        this.placement = placement;
        this.books = books;
        this.sizes = sizes;
        this.conditions = conditions;
    }

    /** Starts the clock of an admitted application's gang, unless it still runs the containers of one. */
    void begin(Applicant applicant) {
        Gang gang = applicant.terms.gang();
        if (gang != null && applicant.admitted && applicant.formation == null && applicant.containers == 0) {
            applicant.formation = new Formation(applicant, gang, conditions.now);
            forming.add(applicant.formation);
        }
    }

    /** Gives back what the application's gang holds, and lets its asks compete one by one. */
    void dissolve(Applicant applicant) {
        Formation formation = applicant.formation;
        if (formation != null) {
            giveBack(formation);
            end(formation);
        }
    }

    /** A held grant was on a machine that has gone. */
    void lose(Grant grant) {
        Objects.requireNonNull(grant.applicant().formation).held.remove(grant);
        books.release(grant);
    }

    boolean mustPlaceAtOnce(Ask ask) {
        return ask.applicant.formation != null && !ask.master && !ask.applicant.formation.hoards;
    }

    /** Passes a grant on, unless its gang is not complete yet. */
    void announce(Grant grant, List<Decision> decisions) {
        Formation formation = grant.applicant().formation;
        if (formation == null || grant.master) {
            decisions.add(new Decision.Granted(grant));
            return;
        }
        grant.held = true;
        formation.held.add(grant);
        if (formation.held.size() == formation.gang.size()) {
            for (Grant member : formation.held) {
                member.held = false;
                decisions.add(new Decision.Granted(member));
            }
            end(formation);
        }
    }

    void placeAtOnce(Applicant applicant, List<Decision> decisions) {
        Formation formation = Objects.requireNonNull(applicant.formation);
        for (Ask ask : inOrder(applicant)) {
            while (applicant.formation != null && ask.count() > 0) {
                Machine machine = findAnywhere(ask);
                if (machine == null) {
                    break;
                }
                announce(books.grant(ask, machine), decisions);
            }
        }
        if (applicant.formation != null) {
            giveBack(formation);
            formation.rests = true;
            applicant.allAsks().forEach(Ask::refresh);
        }
    }

    /** Takes note of what the application's master now asks for. */
    void asksChanged(Applicant applicant, List<Decision> decisions) {
        if (applicant.formation != null) {
            review(applicant.formation, decisions);
        }
    }

    void tick(List<Decision> decisions) {
        for (Formation formation : List.copyOf(forming)) {
            formation.rests = false;
            if (secondsLeft(formation) > 0) {
                review(formation, decisions);
            } else {
                fail(
                        formation,
                        new Reason.GangTimedOut(
                                formation.gang.size(),
                                formation.held.size(),
                                timeout(formation).toSeconds()),
                        decisions);
            }
        }
    }

    /** Why the application's master must not be admitted yet, if it belongs to a gang. */
    @Nullable
    Reason obstacle(Applicant applicant) {
        if (applicant.terms.gang() == null) {
            return null;
        }
        List<Formation> rivals = forming.stream()
                .filter(formation -> formation.applicant.home == applicant.home)
                .toList();
        List<Applicant> masters = Stream.concat(rivals.stream().map(rival -> rival.applicant), Stream.of(applicant))
                .toList();
        return rivals.stream()
                .filter(rival ->
                        rival.needs.isEmpty() || GangFit.check(rival.applicant, rival.needs, masters, false) != null)
                .<Reason>map(rival -> new Reason.GangBehind(rival.applicant.id))
                .findFirst()
                .orElse(null);
    }

    Reason progress(Formation formation) {
        long asked = formation.held.size()
                + formation.applicant.asks.values().stream()
                        .mapToLong(Ask::count)
                        .sum();
        return new Reason.GangForming(
                formation.gang.size(),
                (int) Math.min(asked, Integer.MAX_VALUE),
                formation.held.size(),
                secondsLeft(formation));
    }

    private void review(Formation formation, List<Decision> decisions) {
        Applicant applicant = formation.applicant;
        if (formation.needs.isEmpty()) {
            formation.askedAt = conditions.now;
        }
        formation.needs = needs(formation);
        if (formation.needs.isEmpty()) {
            giveBack(formation);
        } else {
            Reason.GangImpossible impossible = GangFit.check(applicant, formation.needs, List.of(applicant), true);
            // Nodes that are still registering, or will be bought, may yet make room, and so may shared partitions; a
            // queue's maximum will not.
            if (impossible != null
                    && (!impossible.setting().isEmpty()
                            || (sizes.nodesHaveSettled()
                                    && !conditions.isElastic()
                                    && partitions.shared().isEmpty()))) {
                fail(formation, impossible, decisions);
                return;
            }
        }
        boolean wantsToHoard = !formation.needs.isEmpty()
                && (formation.gang.hoard()
                        || conditions.now - formation.askedAt
                                >= conditions.tuning().reserving().delay().toMillis());
        formation.hoards = wantsToHoard
                && forming.stream()
                                .filter(each -> each.applicant.home == applicant.home)
                                .findFirst()
                                .orElseThrow()
                        == formation;
        applicant.allAsks().forEach(Ask::refresh);
    }

    private static Map<Resources, Long> needs(Formation formation) {
        Map<Resources, Long> needs = new LinkedHashMap<>();
        formation.held.forEach(grant -> needs.merge(grant.charged, 1L, Long::sum));
        long missing = (long) formation.gang.size() - formation.held.size();
        for (Ask ask : inOrder(formation.applicant)) {
            long count = Math.min(missing, ask.count());
            if (count > 0) {
                needs.merge(ask.shape.size(), count, Long::sum);
                missing -= count;
            }
        }
        return missing == 0 ? needs : Map.of();
    }

    private @Nullable Machine findAnywhere(Ask ask) {
        Machine machine = ask.seat.mayTake(ask.shape.size()) ? placement.find(ask, ask.seat.partition) : null;
        if (machine == null && ask.guestSeat != null) {
            return partitions.shared().stream()
                    .map(partition -> placement.find(ask, partition))
                    .filter(found -> found != null && found.partition.shared)
                    .findFirst()
                    .orElse(null);
        }
        return machine;
    }

    private static List<Ask> inOrder(Applicant applicant) {
        return applicant.asks.values().stream()
                .sorted(Comparator.comparing(ask -> ask.key))
                .toList();
    }

    private Duration timeout(Formation formation) {
        return Objects.requireNonNullElse(
                formation.gang.timeout(), conditions.tuning().gangTimeout());
    }

    private long secondsLeft(Formation formation) {
        return Math.floorDiv(formation.beganAt + timeout(formation).toMillis() - conditions.now + 999, 1000);
    }

    /** The gang stays in place, unable to compete, so that none of its asks is granted before its application is ended. */
    private void fail(Formation formation, Reason reason, List<Decision> decisions) {
        giveBack(formation);
        formation.needs = Map.of();
        formation.applicant.allAsks().forEach(Ask::refresh);
        decisions.add(new Decision.GangFailed(formation.applicant, reason));
    }

    private void giveBack(Formation formation) {
        formation.held.forEach(books::release);
        formation.held.clear();
    }

    private void end(Formation formation) {
        forming.remove(formation);
        formation.applicant.formation = null;
        formation.applicant.allAsks().forEach(Ask::refresh);
    }
}
