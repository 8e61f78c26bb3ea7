package dev.heddle.scheduler;

import dev.heddle.scheduler.queue.Admission;
import dev.heddle.scheduler.queue.Governed;
import dev.heddle.scheduler.reason.Reason;
import dev.heddle.scheduler.reason.RefusedException;
import dev.heddle.scheduler.resource.Resources;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Admits applications: it holds each back until the limits on running applications and on masters allow one more. */
final class Gate {
    private static final int HOLDERS_NAMED = 3;

    private final Gangs gangs;
    private final Conditions conditions;
    private final Map<String, Set<Applicant>> runningByUser = new HashMap<>();
    private final Set<Queue> withWaiters = new LinkedHashSet<>();
    private final Set<Queue> toReview = new LinkedHashSet<>();

    Gate(Gangs gangs, Conditions conditions) {
        this.gangs = gangs;
        this.conditions = conditions;
    }

    /** Counts the application in its queue, as waiting or as running. */
    void enter(Applicant applicant) {
        count(applicant, 1);
        if (applicant.admitted) {
            applicant.queue.admitted.add(applicant);
            runningByUser
                    .computeIfAbsent(applicant.user, user -> new LinkedHashSet<>())
                    .add(applicant);
        } else {
            applicant.queue.waiting.add(applicant);
            withWaiters.add(applicant.queue);
            toReview.add(applicant.queue);
        }
    }

    void leave(Applicant applicant) {
        remove(applicant);
        reviewAll();
    }

    void admit(Applicant applicant) {
        if (!applicant.admitted) {
            remove(applicant);
            applicant.admitted = true;
            enter(applicant);
            gangs.begin(applicant);
            applicant.allAsks().forEach(Ask::refresh);
        }
    }

    void reviewAll() {
        toReview.addAll(withWaiters);
    }

    /** Admits whoever can be, in the leaves where something has changed. Leaves go in the order of their first waiters. */
    void review() {
        if (toReview.isEmpty()) {
            return;
        }
        List<Queue> leaves = toReview.stream()
                .filter(leaf -> !leaf.waiting.isEmpty())
                .sorted(Comparator.comparing(leaf -> leaf.waiting.first(), Applicant.BY_TURN))
                .toList();
        toReview.clear();
        leaves.forEach(this::review);
    }

    /** Whether the application passes every limit because its parent, which waits for it, holds a place. */
    boolean followsParent(Applicant applicant) {
        Applicant parent = applicant.terms.parent();
        return conditions.tuning().admitChildren()
                && parent != null
                && parent.admitted
                && parent.user.equals(applicant.user);
    }

    /** Refuses a move that would take a queue past its maximum, or past its limit on running applications. */
    static void checkMove(Applicant applicant, Queue target) {
        List<Queue> entered = target.lineage();
        entered.removeAll(applicant.queue.lineage());
        for (Queue queue : entered) {
            Admission limits = queue.spec.admission();
            if (applicant.admitted && (isFull(queue) || (queue == target && isUserFullIn(target, applicant.user)))) {
                throw refuseMove(
                        applicant,
                        queue,
                        "its limit on running applications",
                        (isFull(queue) ? limits.maxRunning() : limits.maxRunningPerUser()).setting());
            }
            for (Seat seat : applicant.seats) {
                Account account = seat.partition.account(queue);
                if (account.above != null && !seat.used.isNone()) {
                    seat.partition.refresh();
                    if (account.ceiling != null
                            && !seat.used.value().fitsIn(account.ceiling.less(account.used.value()))) {
                        throw refuseMove(
                                applicant,
                                queue,
                                "its maximum",
                                account.terms().maximum().setting());
                    }
                }
            }
        }
    }

    private static RefusedException refuseMove(Applicant applicant, Queue queue, String limit, String setting) {
        return new RefusedException(
                RefusedException.Code.OVER_LIMIT,
                "%s would take queue %s past %s. Choose another queue, or raise %s."
                        .formatted(applicant.id, queue.path, limit, setting));
    }

    /** Every limit that holds the application back. */
    List<Reason> obstacles(Applicant applicant) {
        List<Reason> reasons = new ArrayList<>();
        Queue leaf = applicant.queue;
        for (Queue queue : leaf.lineage()) {
            if (isFull(queue)) {
                reasons.add(runningLimit(
                        "queue " + queue.path,
                        queue.running,
                        queue.spec.admission().maxRunning(),
                        queue.subtree().flatMap(each -> each.admitted.stream())));
            }
        }
        Set<Applicant> own = runningByUser.getOrDefault(applicant.user, Set.of());
        if (isUserFullIn(leaf, applicant.user)) {
            reasons.add(runningLimit(
                    "user %s in queue %s".formatted(applicant.user, leaf.path),
                    leaf.runningByUser.getOrDefault(applicant.user, 0),
                    leaf.spec.admission().maxRunningPerUser(),
                    own.stream().filter(each -> each.queue == leaf)));
        }
        if (own.size() >= userLimit(applicant.user).value()) {
            reasons.add(runningLimit("user " + applicant.user, own.size(), userLimit(applicant.user), own.stream()));
        }
        Stream.of(mastersShare(applicant), gangs.obstacle(applicant))
                .filter(Objects::nonNull)
                .forEach(reasons::add);
        if (reasons.isEmpty() && leaf.waiting.first() != applicant) {
            reasons.add(new Reason.QueuedBehind(leaf.path, leaf.waiting.first().id));
        }
        return reasons;
    }

    /** Whether nothing of its own holds it back: only its queue's limit on applications, or on masters, still can. */
    boolean onlyLacksRoom(Applicant applicant) {
        return !isUserFullIn(applicant.queue, applicant.user)
                && runningByUser.getOrDefault(applicant.user, Set.of()).size()
                        < userLimit(applicant.user).value()
                && gangs.obstacle(applicant) == null;
    }

    private void review(Queue leaf) {
        Applicant next = leaf.waiting.first();
        while (next != null && leaf.lineage().stream().noneMatch(Gate::isFull)) {
            Applicant applicant = next;
            next = leaf.waiting.higher(applicant);
            if (!onlyLacksRoom(applicant)) {
                continue;
            }
            if (mastersShare(applicant) != null) {
                // Letting smaller masters past would starve this one.
                return;
            }
            admit(applicant);
        }
    }

    private @Nullable Reason mastersShare(Applicant applicant) {
        Account account = applicant.home.account(applicant.queue);
        Governed<Double> fraction = account.terms().mastersFraction();
        if (fraction.value() < 0 || applicant.masterCharge.isNone() || account.masters.isNone()) {
            return null;
        }
        applicant.home.refresh();
        Resources base = conditions.counted(account.guarantee.max(account.fairShare));
        Resources limit = base.times(fraction.value());
        Resources held = account.masters.value();
        Resources needed = held.plus(applicant.masterCharge);
        if (applicant.masterCharge.fitsIn(limit.less(held))) {
            return null;
        }
        return new Reason.MastersShare(
                applicant.queue.path,
                held,
                applicant.masterCharge,
                limit,
                needed.fitsIn(base) ? needed.dominantShareOf(base) : Double.POSITIVE_INFINITY,
                fraction.setting());
    }

    private static boolean isFull(Queue queue) {
        return queue.running >= queue.spec.admission().maxRunning().value();
    }

    private static boolean isUserFullIn(Queue leaf, String user) {
        return leaf.runningByUser.getOrDefault(user, 0)
                >= leaf.spec.admission().maxRunningPerUser().value();
    }

    private Governed<Integer> userLimit(String user) {
        return conditions.plan.maxRunningByUser().getOrDefault(user, conditions.plan.maxRunningPerUser());
    }

    private static Reason runningLimit(String scope, int running, Governed<Integer> limit, Stream<Applicant> holders) {
        return new Reason.RunningLimit(
                scope,
                running,
                limit.value(),
                holders.limit(HOLDERS_NAMED).map(holder -> holder.id).toList(),
                limit.setting());
    }

    private void remove(Applicant applicant) {
        count(applicant, -1);
        Queue leaf = applicant.queue;
        leaf.admitted.remove(applicant);
        leaf.waiting.remove(applicant);
        runningByUser.computeIfPresent(
                applicant.user, (user, running) -> running.remove(applicant) && running.isEmpty() ? null : running);
        if (leaf.waiting.isEmpty()) {
            withWaiters.remove(leaf);
        }
    }

    private void count(Applicant applicant, int sign) {
        for (Queue queue : applicant.queue.lineage()) {
            queue.applications += sign;
            queue.running += applicant.admitted ? sign : 0;
        }
        applicant.queue.lastActivityAt = conditions.now;
        if (applicant.admitted) {
            applicant.queue.runningByUser.merge(
                    applicant.user, sign, (before, more) -> before + more == 0 ? null : before + more);
            applicant.home.account(applicant.queue).masters.add(applicant.masterCharge, sign);
        }
    }
}
