package dev.heddle.scheduler;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Notices a queue in which work waits while nothing starts or ends, and names the cycle if there is one. */
final class Watchdog {
    private final Explainer explainer;
    private final Conditions conditions;

    /** For each stalled leaf, its last activity when it was reported, so that one stall is reported once. */
    private Map<Queue, Long> reported = new HashMap<>();

    Watchdog(Explainer explainer, Conditions conditions) {
        this.explainer = explainer;
        this.conditions = conditions;
    }

    void tick(Queue root, List<Decision> decisions) {
        Map<Queue, Long> stalled = new HashMap<>();
        long limit = conditions.tuning().stallAlert().toMillis();
        for (Queue leaf : root.subtree()
                .filter(queue -> queue.spec.isLeaf() && queue.applications > 0)
                .toList()) {
            List<Applicant> waiters = Stream.concat(leaf.waiting.stream(), leaf.admitted.stream())
                    .filter(Applicant::isWaiting)
                    .toList();
            leaf.waitingSpell.observe(!waiters.isEmpty(), conditions.now);
            long stalledFor = Math.min(leaf.waitingSpell.length(conditions.now), conditions.now - leaf.lastActivityAt);
            if (stalledFor >= limit) {
                stalled.put(leaf, leaf.lastActivityAt);
                if (!Objects.equals(reported.get(leaf), leaf.lastActivityAt)) {
                    decisions.add(new Decision.Alert(
                            "stalled-queue",
                            leaf.path,
                            "Queue %s has had waiting work and no progress for %d s. %s"
                                    .formatted(leaf.path, stalledFor / 1000, diagnose(root, waiters))));
                }
            }
        }
        reported = stalled;
    }

    private String diagnose(Queue root, List<Applicant> waiters) {
        for (Applicant child : waiters) {
            Applicant parent = child.terms.parent();
            if (!child.admitted && parent != null && parent.admitted) {
                return "The cycle: %s waits for its child %s, which waits to be admitted while its parent holds a place. %s To let children follow their parents, set heddle.scheduler.admit-children to true."
                        .formatted(parent.id, child.id, reasons(child));
            }
        }
        List<Applicant> holders = root.subtree()
                .flatMap(queue -> queue.admitted.stream())
                .filter(applicant -> applicant.containers > 0)
                .toList();
        if (!holders.isEmpty()
                && holders.stream()
                        .allMatch(
                                holder -> holder.containers == 1 && holder.masterGrant != null && holder.isWaiting())) {
            return "The cycle: only masters run (%s), and each waits for room that the masters hold. Kill one, or lower the masters' share. %s"
                    .formatted(
                            holders.stream().limit(5).map(holder -> holder.id).collect(Collectors.joining(", ")),
                            reasons(holders.get(0)));
        }
        return waiters.get(0).id + " is first. " + reasons(waiters.get(0));
    }

    private String reasons(Applicant applicant) {
        return explainer.why(applicant).stream()
                .map(reason -> reason.message(conditions.types))
                .collect(Collectors.joining(" "));
    }
}
