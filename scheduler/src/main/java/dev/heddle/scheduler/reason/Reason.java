package dev.heddle.scheduler.reason;

import dev.heddle.scheduler.resource.ResourceTypes;
import dev.heddle.scheduler.resource.Resources;
import java.math.BigDecimal;
import java.util.List;

/** Why an ask or an application waits: a typed value with its numbers, and the setting that governs it. */
public sealed interface Reason {
    /** Stable; programs may rely on it. */
    String code();

    /** What binds, and the smallest change that would help. */
    String message(ResourceTypes types);

    /** Empty where no setting governs it. */
    default String setting() {
        return "";
    }

    /** Whether more nodes like the present ones would end the wait. */
    default boolean moreNodesWouldHelp() {
        return false;
    }

    private static String in(String partition) {
        return partition.isEmpty() ? "the cluster" : "partition " + partition;
    }

    private static String change(String verb, String setting, String value) {
        return setting.isEmpty() ? "" : " %s %s to %s.".formatted(verb, setting, value);
    }

    private static String roundedUp(double value) {
        return BigDecimal.valueOf((long) Math.ceil(value * 100 - 1e-9), 2)
                .stripTrailingZeros()
                .toPlainString();
    }

    /** {@code othersServe} is whether nodes of other partitions are in service. */
    record NoNodes(String partition, boolean othersServe) implements Reason {
        @Override
        public String code() {
            return "no-nodes";
        }

        @Override
        public String message(ResourceTypes types) {
            if (partition.isEmpty() && othersServe) {
                return "Every node in service has a label, and this application asks for none. Ask for a label, or take it off a node with `yarn rmadmin -replaceLabelsOnNode`.";
            }
            return partition.isEmpty()
                    ? "No agent has registered, or none is in service. Start one with `heddle agent`, and see `heddle nodes`."
                    : "No node in service has the label %s. Give it to one with `yarn rmadmin -replaceLabelsOnNode`."
                            .formatted(partition);
        }

        @Override
        public boolean moreNodesWouldHelp() {
            return true;
        }
    }

    record NodeOutOfService(String node, String cause) implements Reason {
        @Override
        public String code() {
            return "node-out-of-service";
        }

        @Override
        public String message(ResourceTypes types) {
            return "Node %s takes no work: %s".formatted(node, cause);
        }
    }

    record SafeMode(int reported, int needed, long secondsLeft, String setting) implements Reason {
        @Override
        public String code() {
            return "safe-mode";
        }

        @Override
        public String message(ResourceTypes types) {
            return "The manager has just started, and grants nothing until %d nodes have reported (%d have) or %d s more have passed."
                    .formatted(needed, reported, secondsLeft);
        }
    }

    /** {@code scope} is "queue X", "user Y" or both; {@code holders} are some of the applications that run. */
    record RunningLimit(String scope, int running, int limit, List<String> holders, String setting) implements Reason {
        @Override
        public String code() {
            return "running-limit";
        }

        @Override
        public String message(ResourceTypes types) {
            String held = holders.isEmpty()
                    ? ""
                    : " (%s%s)".formatted(String.join(", ", holders), running > holders.size() ? ", ..." : "");
            return "The limit on running applications for %s is %d, with %d running%s.%s"
                    .formatted(scope, limit, running, held, change("Wait, or raise", setting, "" + (running + 1)));
        }
    }

    record MastersShare(
            String queue, Resources held, Resources master, Resources limit, double fractionNeeded, String setting)
            implements Reason {
        @Override
        public String code() {
            return "masters-share";
        }

        @Override
        public String message(ResourceTypes types) {
            String remedy = fractionNeeded <= 1
                    ? change("Wait, or raise", setting, roundedUp(fractionNeeded))
                    : " Wait for one to end, or give the queue more room.";
            return "Masters in queue %s may hold %s. They hold %s, and this one needs %s.%s"
                    .formatted(queue, types.describe(limit), types.describe(held), types.describe(master), remedy);
        }

        @Override
        public boolean moreNodesWouldHelp() {
            return true;
        }
    }

    record QueuedBehind(String queue, String application) implements Reason {
        @Override
        public String code() {
            return "queued-behind";
        }

        @Override
        public String message(ResourceTypes types) {
            return "In queue %s, %s is ahead and has not been admitted yet.".formatted(queue, application);
        }
    }

    record QueueMaximum(String queue, Resources used, Resources size, Resources maximum, String setting)
            implements Reason {
        @Override
        public String code() {
            return size.fitsIn(maximum) ? "queue-maximum" : "never-fits-queue";
        }

        @Override
        public String message(ResourceTypes types) {
            return "Queue %s may hold %s and holds %s, so a container of %s %s.%s"
                    .formatted(
                            queue,
                            types.describe(maximum),
                            types.describe(used),
                            types.describe(size),
                            size.fitsIn(maximum) ? "must wait" : "can never start",
                            change(
                                    "Raise",
                                    setting,
                                    "at least " + types.describe(used.plus(size).max(maximum))));
        }
    }

    record UserShare(String user, String queue, Resources used, Resources limit, double valueNeeded, String setting)
            implements Reason {
        @Override
        public String code() {
            return "user-limit";
        }

        @Override
        public String message(ResourceTypes types) {
            return "User %s holds %s in queue %s, past the limit of %s for one user.%s"
                    .formatted(
                            user,
                            types.describe(used),
                            queue,
                            types.describe(limit),
                            Double.isFinite(valueNeeded)
                                    ? change("Wait, or raise", setting, roundedUp(valueNeeded))
                                    : " Give the queue a guarantee, or set " + setting + " to -1.");
        }
    }

    /** {@code largest} is the most that the nearest node could offer, beside the application's master if {@code besideMaster}. */
    record NeverFits(Resources size, Resources largest, boolean besideMaster) implements Reason {
        @Override
        public String code() {
            return "never-fits";
        }

        @Override
        public String setting() {
            return "yarn.nodemanager.resource.*";
        }

        @Override
        public String message(ResourceTypes types) {
            return "A container of %s cannot fit on any node: the largest has %s%s. Ask for less, or add a node that is large enough."
                    .formatted(
                            types.describe(size),
                            types.describe(largest),
                            besideMaster ? " beside this application's own master" : "");
        }
    }

    record NoRoom(String partition, Resources size, int count, Resources free, int reservedNodes) implements Reason {
        @Override
        public String code() {
            return "no-room";
        }

        @Override
        public String message(ResourceTypes types) {
            return "Containers of %s wait for room (%d of them): no node has that much free. All nodes of %s together have %s free.%s Wait for containers to end, or add nodes."
                    .formatted(
                            types.describe(size),
                            count,
                            in(partition),
                            types.describe(free),
                            reservedNodes == 0
                                    ? ""
                                    : " Room is being reserved for it on %d node%s."
                                            .formatted(reservedNodes, reservedNodes == 1 ? "" : "s"));
        }

        @Override
        public boolean moreNodesWouldHelp() {
            return true;
        }
    }

    /** {@code places} are some of the hosts and racks that the ask names. */
    record Locality(List<String> places, boolean strict, boolean anyHasAgent) implements Reason {
        @Override
        public String code() {
            return strict ? "strict-locality" : "locality-delay";
        }

        @Override
        public String message(ResourceTypes types) {
            String named = String.join(", ", places);
            if (!strict) {
                return "An ask waits briefly for room on %s, and will then take another node.".formatted(named);
            }
            return "An ask insists on %s, where %s. Relax its locality, or %s there."
                    .formatted(
                            named,
                            anyHasAgent ? "there is no room" : "no agent is in service",
                            anyHasAgent ? "make room" : "start an agent");
        }
    }

    record NoRoomToGrow(String node, Resources more) implements Reason {
        @Override
        public String code() {
            return "no-room-to-grow";
        }

        @Override
        public String message(ResourceTypes types) {
            return "A container waits to grow by %s on %s, which has no room. A decrease withdraws the increase."
                    .formatted(types.describe(more), node);
        }
    }

    record RuledOut(Resources size, int blacklisted, boolean constrained) implements Reason {
        @Override
        public String code() {
            return constrained ? "placement-constraint" : "blacklisted";
        }

        @Override
        public String message(ResourceTypes types) {
            return "Every node with room for %s is ruled out by %s."
                    .formatted(
                            types.describe(size),
                            constrained
                                    ? "the ask's placement constraint"
                                    : "the application's blacklist of %d hosts and racks".formatted(blacklisted));
        }

        @Override
        public boolean moreNodesWouldHelp() {
            return true;
        }
    }

    record KeptTogether(Resources size) implements Reason {
        @Override
        public String code() {
            return "kept-together";
        }

        @Override
        public String setting() {
            return "heddle.scheduler.elastic";
        }

        @Override
        public String message(ResourceTypes types) {
            return "Containers of %s wait for room on the nodes that the application already uses, or for a new node. What is free elsewhere is left so that nodes can empty, and small jobs can start."
                    .formatted(types.describe(size));
        }

        @Override
        public boolean moreNodesWouldHelp() {
            return true;
        }
    }

    record GangForming(int size, int asked, int held, long secondsLeft) implements Reason {
        @Override
        public String code() {
            return "gang-forming";
        }

        @Override
        public String message(ResourceTypes types) {
            return "The gang of %d starts all at once: its master has asked for %d, and room is held for %d. It gives up in %d s."
                    .formatted(size, asked, held, secondsLeft);
        }

        @Override
        public boolean moreNodesWouldHelp() {
            return asked >= size;
        }
    }

    record GangBehind(String application) implements Reason {
        @Override
        public String code() {
            return "gang-behind";
        }

        @Override
        public String message(ResourceTypes types) {
            return "This gang's master waits for the gang of %s, whose room it might otherwise take."
                    .formatted(application);
        }
    }

    record GangImpossible(int size, Resources needed, String scope, Resources available, long fitting, String setting)
            implements Reason {
        @Override
        public String code() {
            return "gang-impossible";
        }

        @Override
        public String message(ResourceTypes types) {
            return "The gang of %d needs %s, but %s can hold only %d of them beside the master (%s). Ask for less%s."
                    .formatted(
                            size,
                            types.describe(needed),
                            scope,
                            fitting,
                            types.describe(available),
                            setting.isEmpty() ? ", or add nodes" : ", or raise " + setting);
        }
    }

    record GangTimedOut(int size, int held, long seconds) implements Reason {
        @Override
        public String code() {
            return "gang-timed-out";
        }

        @Override
        public String message(ResourceTypes types) {
            return "The gang of %d had room for only %d after %d s, and has given it all back. Try again when the cluster is less busy, or allow more time."
                    .formatted(size, held, seconds);
        }
    }

    record Preempting(int victims, long secondsLeft) implements Reason {
        @Override
        public String code() {
            return "preempting";
        }

        @Override
        public String message(ResourceTypes types) {
            return "%d borrowed container%s will be preempted for it within %d s."
                    .formatted(victims, victims == 1 ? "" : "s", secondsLeft);
        }
    }

    /** Not a reason to wait, but told with them: what the application runs on another cluster's nodes. */
    record Borrowed(String lender, int containers, Resources size) implements Reason {
        @Override
        public String code() {
            return "borrowed";
        }

        @Override
        public String message(ResourceTypes types) {
            return "It has borrowed %d container%s from cluster %s: %s."
                    .formatted(containers, containers == 1 ? "" : "s", lender, types.describe(size));
        }
    }

    record NotBorrowed(List<String> lenders, String cause, String setting) implements Reason {
        @Override
        public String code() {
            return "not-borrowed";
        }

        @Override
        public String message(ResourceTypes types) {
            return "Nothing more is borrowed from %s. %s".formatted(String.join(", ", lenders), cause);
        }
    }
}
