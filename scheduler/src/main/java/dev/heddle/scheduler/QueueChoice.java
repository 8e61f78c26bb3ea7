package dev.heddle.scheduler;

import dev.heddle.scheduler.queue.Admission;
import dev.heddle.scheduler.queue.Caller;
import dev.heddle.scheduler.queue.PlacementRule;
import dev.heddle.scheduler.reason.RefusedException;
import dev.heddle.scheduler.reason.RefusedException.Code;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Chooses an application's queue by the placement rules, and checks that the queue takes it. */
final class QueueChoice {
    private static final String SECONDARY_GROUP = "%secondary_group";

    private final QueueTree queues;
    private final Conditions conditions;

    QueueChoice(QueueTree queues, Conditions conditions) {
        this.queues = queues;
        this.conditions = conditions;
    }

    Queue choose(Caller caller, String application, String requested) {
        String specified = requested.strip();
        String defaultQueue = queues.find("default") != null ? "default" : "root.default";
        for (PlacementRule rule : conditions.plan.placement()) {
            if (!applies(rule, caller, application)) {
                continue;
            }
            if (rule.action() == PlacementRule.Action.REJECT) {
                break;
            }
            String target = expand(rule.target(), caller, application, specified, defaultQueue);
            if (target == null) {
                continue;
            }
            if (rule.action() == PlacementRule.Action.SET_DEFAULT) {
                defaultQueue = target;
                continue;
            }
            Queue queue = queues.leaf(target, rule.create());
            if (queue != null || rule.otherwise() != PlacementRule.Fallback.NEXT_RULE) {
                return queue != null
                        ? queue
                        : leaf(rule.otherwise() == PlacementRule.Fallback.REJECT ? target : defaultQueue, false);
            }
        }
        String cause = specified.isEmpty() || queues.leaf(specified, false) != null
                ? "Ask an operator which queue to name."
                : queues.whyNot(specified);
        throw new RefusedException(
                Code.UNKNOWN_QUEUE, "The placement rules give user %s no queue. %s".formatted(caller.user(), cause));
    }

    Queue leaf(String name, boolean create) {
        Queue queue = queues.leaf(name, create);
        if (queue == null) {
            throw new RefusedException(Code.UNKNOWN_QUEUE, queues.whyNot(name));
        }
        return queue;
    }

    /** Refuses one more application of the caller's. Queues in {@code counted} hold it already. */
    static void checkTakes(Queue leaf, Caller caller, List<Queue> counted) {
        if (!administers(leaf, caller)
                && leaf.lineage().stream()
                        .noneMatch(
                                queue -> queue.spec.admission().submit().value().allows(caller))) {
            throw new RefusedException(
                    Code.DENIED,
                    "User %s may not submit to queue %s. Choose another, or have the user added to %s."
                            .formatted(
                                    caller.user(),
                                    leaf.path,
                                    leaf.spec.admission().submit().setting()));
        }
        for (Queue queue : leaf.lineage()) {
            Admission admission = queue.spec.admission();
            if (!admission.open().value()) {
                throw new RefusedException(
                        Code.CONFLICT,
                        "Queue %s is stopped, and takes no new applications. Choose another, or set %s to RUNNING."
                                .formatted(queue.path, admission.open().setting()));
            }
            if (queue.applications >= admission.maxApplications().value() && !counted.contains(queue)) {
                throw new RefusedException(
                        Code.OVER_LIMIT,
                        "Queue %s already has its limit of %d applications. Try again when one has ended, or raise %s."
                                .formatted(
                                        queue.path,
                                        admission.maxApplications().value(),
                                        admission.maxApplications().setting()));
            }
        }
    }

    static boolean administers(Queue leaf, Caller caller) {
        return leaf.lineage().stream()
                .anyMatch(queue -> queue.spec.admission().administer().allows(caller));
    }

    private static boolean applies(PlacementRule rule, Caller caller, String application) {
        return switch (rule.subject()) {
            case EVERYONE -> true;
            case USER -> rule.names().contains(caller.user());
            case GROUP -> caller.groups().stream().anyMatch(rule.names()::contains);
            case PRIMARY_GROUP -> caller.groups().stream().limit(1).anyMatch(rule.names()::contains);
            case APPLICATION -> rule.names().contains(application);
        };
    }

    /** Null where the target needs something that this application does not have. */
    private @Nullable String expand(
            String target, Caller caller, String application, String specified, String defaultQueue) {
        List<String> path = new ArrayList<>();
        for (String part : target.split("\\.", -1)) {
            String value = switch (part) {
                case "%specified" -> specified.isEmpty() || specified.equals("default") ? null : specified;
                case "%default" -> defaultQueue;
                case "%user" -> asQueueName(caller.user());
                case "%application" -> asQueueName(application);
                case "%primary_group" ->
                    caller.groups().isEmpty()
                            ? null
                            : asQueueName(caller.groups().get(0));
                case SECONDARY_GROUP -> secondaryGroup(caller, path);
                default -> part;
            };
            if (value == null) {
                return null;
            }
            path.add(value);
        }
        return String.join(".", path);
    }

    private @Nullable String secondaryGroup(Caller caller, List<String> parent) {
        String prefix = parent.isEmpty() ? "" : String.join(".", parent) + ".";
        return caller.groups().stream()
                .skip(1)
                .map(QueueChoice::asQueueName)
                .filter(group -> queues.find(prefix + group) != null)
                .findFirst()
                .orElse(null);
    }

    private static String asQueueName(String name) {
        return name.strip().replace(".", "_dot_");
    }
}
