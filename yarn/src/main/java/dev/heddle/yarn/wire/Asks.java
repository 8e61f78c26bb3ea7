package dev.heddle.yarn.wire;

import dev.heddle.cluster.Command;
import dev.heddle.cluster.id.AttemptKey;
import dev.heddle.cluster.id.ContainerKey;
import dev.heddle.scheduler.ask.AskKey;
import dev.heddle.scheduler.ask.AskRow;
import dev.heddle.scheduler.reason.RefusedException;
import dev.heddle.yarn.config.Problem;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.apache.hadoop.yarn.proto.YarnProtos.ContainerIdProto;
import org.apache.hadoop.yarn.proto.YarnProtos.ResourceBlacklistRequestProto;
import org.apache.hadoop.yarn.proto.YarnProtos.ResourceRequestProto;
import org.apache.hadoop.yarn.proto.YarnProtos.ResourceSizingProto;
import org.apache.hadoop.yarn.proto.YarnProtos.SchedulingRequestProto;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.AllocateRequestProto;

/** Reads what a master wants. */
public final class Asks {
    /** Of each kind in one call: rows, releases and blacklist changes. */
    public static final int MAX_ITEMS = 200_000;

    private static final int MAX_TAGS = 32;

    private Asks() {}

    /**
     * The command in an allocate call.
     *
     * @param standing the constraints that the master registered with, by the tags that they apply to
     */
    public static Command.Allocate allocate(
            AttemptKey attempt, AllocateRequestProto request, Map<Set<String>, Placement> standing, Sizes sizes) {
        ResourceBlacklistRequestProto blacklist = request.getBlacklistRequest();
        int rowCount = request.getAskCount() + request.getSchedulingRequestsCount();
        Limits.atMost(MAX_ITEMS, rowCount, "asks in one call");
        Limits.atMost(MAX_ITEMS, request.getReleaseCount(), "releases in one call");
        Limits.atMost(
                MAX_ITEMS,
                blacklist.getBlacklistAdditionsCount() + blacklist.getBlacklistRemovalsCount(),
                "blacklist changes in one call");
        List<AskRow> rows = new ArrayList<>(rowCount);
        for (ResourceRequestProto ask : request.getAskList()) {
            rows.add(row(ask, sizes));
        }
        for (SchedulingRequestProto ask : request.getSchedulingRequestsList()) {
            rows.add(row(ask, standing, sizes));
        }
        List<ContainerKey> releases = new ArrayList<>(request.getReleaseCount());
        for (ContainerIdProto id : request.getReleaseList()) {
            releases.add(Ids.container(id));
        }
        List<String> additions = List.copyOf(blacklist.getBlacklistAdditionsList());
        additions.forEach(place -> Limits.whole(place, Limits.NAME_CHARS, "blacklisted place"));
        float progress = request.getProgress() > 0 ? Math.min(1, request.getProgress()) : 0; // NaN too
        return new Command.Allocate(
                attempt, progress, rows, releases, additions, List.copyOf(blacklist.getBlacklistRemovalsList()));
    }

    static AskRow row(ResourceRequestProto ask, Sizes sizes) {
        return new AskRow(
                new AskKey(ask.getPriority().getPriority(), ask.getAllocationRequestId()),
                Limits.whole(ask.getResourceName(), Limits.NAME_CHARS, "place of an ask"),
                sizes.asked(ask.getCapability()),
                ask.getNumContainers(),
                ask.getRelaxLocality(),
                ask.hasNodeLabelExpression() ? partition(ask.getNodeLabelExpression()) : null,
                List.of(),
                null);
    }

    static String partition(String expression) {
        return Limits.whole(expression.strip(), Limits.NAME_CHARS, "node label");
    }

    private static AskRow row(SchedulingRequestProto ask, Map<Set<String>, Placement> standing, Sizes sizes) {
        Limits.atMost(MAX_TAGS, ask.getAllocationTagsCount(), "allocation tags on one ask");
        Set<String> tags = new TreeSet<>(ask.getAllocationTagsList());
        for (String tag : tags) {
            if (Limits.whole(tag, Limits.NAME_CHARS, "allocation tag").startsWith(Containers.RESERVED_TAGS)) {
                throw new RefusedException(
                        RefusedException.Code.INVALID_ASK,
                        "Allocation tags that start with %s are the manager's own. Rename %s."
                                .formatted(Containers.RESERVED_TAGS, Problem.quote(tag)));
            }
        }
        Placement placement =
                ask.hasPlacementConstraint() ? Placement.read(ask.getPlacementConstraint()) : Placement.ANYWHERE;
        for (Map.Entry<Set<String>, Placement> rule : standing.entrySet()) {
            if (tags.containsAll(rule.getKey())) {
                placement = placement.and(rule.getValue());
            }
        }
        ResourceSizingProto sizing = ask.getResourceSizing();
        return new AskRow(
                new AskKey(ask.getPriority().getPriority(), ask.getAllocationRequestId()),
                AskRow.ANYWHERE,
                sizes.asked(sizing.getResources()),
                sizing.getNumAllocations(),
                true,
                placement.partition(),
                List.copyOf(tags),
                placement.constraint());
    }
}
