package dev.heddle.fleet.aws;

import dev.heddle.fleet.FleetException;
import dev.heddle.fleet.config.Target;
import dev.heddle.fleet.config.Values;
import dev.heddle.fleet.provider.Deployer;
import dev.heddle.fleet.provider.Machine;
import dev.heddle.fleet.provider.Provider;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.services.autoscaling.AutoScalingClient;
import software.amazon.awssdk.services.autoscaling.model.AutoScalingException;
import software.amazon.awssdk.services.autoscaling.model.AutoScalingGroup;
import software.amazon.awssdk.services.autoscaling.model.Instance;

/**
 * An Auto Scaling group. Its desired capacity is only ever raised, or lowered by ending a named instance, because otherwise AWS
 * would choose who goes. For one thread.
 */
public final class AwsProvider implements Provider {
    private static final String IN_HOOK = "Terminating:Wait";

    private final AutoScalingClient scaling;
    private final Instances instances;
    private final String name;
    private final String hook;
    private final @Nullable Deployer deployer;

    /** AWS may go on listing these as in service, and a second call could lower the capacity again. */
    private final Set<String> ended = new HashSet<>();

    public AwsProvider(Account account, Target target, Values values, @Nullable Deployer deployer) {
        this.deployer = deployer;
        scaling = account.client(AutoScalingClient.builder());
        instances = new Instances(account);
        name = groupName(target, values);
        hook = values.text(Account.PREFIX + "hook", "heddle").strip();
    }

    static String groupName(Target target, Values values) {
        return values.text(Account.PREFIX + "group", target.groupName()).strip();
    }

    @Override
    public Optional<Deployer> deployer() {
        return Optional.ofNullable(deployer);
    }

    @Override
    public List<Machine> list() {
        return listing(() -> machines(group()));
    }

    @Override
    public void growTo(int size) {
        AutoScalingGroup group = listing(this::group);
        // An instance with a Spot notice still counts towards the capacity.
        int wanted = size
                + (int) listing(() -> machines(group)).stream()
                        .filter(machine -> machine.deadline() != null
                                && !ended.contains(machine.id())
                                && stateOf(group, machine.id()).equals("InService"))
                        .count();
        int capacity = Math.min(wanted, group.maxSize());
        if (capacity > group.desiredCapacity()) {
            Account.call(
                    "grow the group " + name,
                    () -> scaling.setDesiredCapacity(
                            request -> request.autoScalingGroupName(name).desiredCapacity(capacity)));
        }
        if (capacity < wanted) {
            throw FleetException.lasting(
                    "The Auto Scaling group %s may have %d instances, and %d are wanted. Raise its maximum size."
                            .formatted(name, capacity, wanted));
        }
    }

    @Override
    public void remove(String id) {
        String state = stateOf(listing(this::group), id);
        if (state.equals(IN_HOOK)) {
            inHook(
                    "complete the lifecycle hook of " + id,
                    () -> scaling.completeLifecycleAction(request -> request.autoScalingGroupName(name)
                            .lifecycleHookName(hook)
                            .instanceId(id)
                            .lifecycleActionResult("CONTINUE")));
        } else if (!ended.contains(id) && (state.equals("InService") || state.startsWith("Pending"))) {
            Account.call(
                    "end " + id,
                    () -> scaling.terminateInstanceInAutoScalingGroup(
                            request -> request.instanceId(id).shouldDecrementDesiredCapacity(true)));
            ended.add(id);
        }
    }

    @Override
    public void keepAlive(String id) {
        if (stateOf(listing(this::group), id).equals(IN_HOOK)) {
            inHook(
                    "extend the lifecycle hook of " + id,
                    () -> scaling.recordLifecycleActionHeartbeat(request -> request.autoScalingGroupName(name)
                            .lifecycleHookName(hook)
                            .instanceId(id)));
        }
    }

    /** The action may have ended since the listing, or another's hook may be what holds the instance. */
    private static void inHook(String what, Runnable request) {
        Account.call(what, () -> {
            try {
                request.run();
            } catch (AutoScalingException e) {
                if (!String.valueOf(e.getMessage()).contains("No active Lifecycle Action")) {
                    throw e;
                }
            }
            return what;
        });
    }

    private <T> T listing(Supplier<T> request) {
        return Account.call("list the group " + name, request);
    }

    private AutoScalingGroup group() {
        AutoScalingGroup group = scaling
                .describeAutoScalingGroupsPaginator(request -> request.autoScalingGroupNames(name))
                .autoScalingGroups()
                .stream()
                .findFirst()
                .orElseThrow(() -> FleetException.lasting(
                        "There is no Auto Scaling group %s in this region. Make it, or name another in fleet.aws.group."
                                .formatted(name)));
        ended.removeIf(id -> stateOf(group, id).isEmpty());
        return group;
    }

    private List<Machine> machines(AutoScalingGroup group) {
        SortedMap<String, Machine.State> states = new TreeMap<>();
        group.instances()
                .forEach(instance -> state(instance).ifPresent(state -> states.put(instance.instanceId(), state)));
        Map<String, Instances.Facts> facts = instances.describe(List.copyOf(states.keySet()));
        Map<String, Instant> deadlines = instances.spotDeadlines();
        return states.entrySet().stream()
                .map(each -> {
                    Instances.Facts known = facts.get(each.getKey());
                    Instant deadline = deadlines.get(each.getKey());
                    Machine.State state =
                            deadline != null || ended.contains(each.getKey()) ? Machine.State.LEAVING : each.getValue();
                    return known == null
                            ? new Machine(
                                    each.getKey(), "", state == Machine.State.RUNNING ? Machine.State.STARTING : state)
                            : new Machine(each.getKey(), known.address(), state, known.launchedAt(), deadline);
                })
                .toList();
    }

    /** Empty for an instance that is past draining, set aside by an operator, in a warm pool, or in a state that is new to AWS. */
    private static Optional<Machine.State> state(Instance instance) {
        return Optional.ofNullable(
                switch (instance.lifecycleStateAsString()) {
                    case "Pending", "Pending:Wait", "Pending:Proceed" -> Machine.State.STARTING;
                    case "InService" -> Machine.State.RUNNING;
                    case "Terminating", IN_HOOK -> Machine.State.LEAVING;
                    default -> null;
                });
    }

    private static String stateOf(AutoScalingGroup group, String id) {
        return group.instances().stream()
                .filter(instance -> instance.instanceId().equals(id))
                .map(Instance::lifecycleStateAsString)
                .findFirst()
                .orElse("");
    }
}
