package dev.heddle.yarn.wire;

import static java.util.Objects.requireNonNull;

import dev.heddle.cluster.id.ApplicationKey;
import dev.heddle.scheduler.ask.Constraint;
import dev.heddle.scheduler.reason.RefusedException;
import dev.heddle.yarn.config.Problem;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.hadoop.yarn.proto.YarnProtos.CompositePlacementConstraintProto;
import org.apache.hadoop.yarn.proto.YarnProtos.PlacementConstraintMapEntryProto;
import org.apache.hadoop.yarn.proto.YarnProtos.PlacementConstraintProto;
import org.apache.hadoop.yarn.proto.YarnProtos.PlacementConstraintTargetProto;
import org.apache.hadoop.yarn.proto.YarnProtos.SimplePlacementConstraintProto;
import org.jspecify.annotations.Nullable;

/**
 * One of YARN's placement constraints, taken apart as the core has it. Each part is null where the constraint says
 * nothing of it.
 */
public record Placement(
        @Nullable String partition, @Nullable Constraint constraint) {
    static final Placement ANYWHERE = new Placement(null, null);

    private static final int MAX_BYTES = 8 * 1024;
    private static final int MAX_DEPTH = 8;
    private static final int MAX_STANDING = 100;
    private static final String PARTITION_KEY = "yarn_node_partition/";
    private static final String APPLICATION_NAMESPACE = "app-id/";

    /** The constraints with which a master registers, by the allocation tags of the asks that they apply to. */
    public static Map<Set<String>, Placement> standing(List<PlacementConstraintMapEntryProto> entries) {
        Limits.atMost(MAX_STANDING, entries.size(), "placement constraints at registration");
        Map<Set<String>, Placement> byTags = new LinkedHashMap<>();
        for (PlacementConstraintMapEntryProto entry : entries) {
            Limits.atMost(MAX_BYTES, entry.getSerializedSize(), "bytes in a placement constraint");
            if (entry.getAllocationTagsCount() > 0 && entry.hasPlacementConstraint()) {
                byTags.merge(
                        Set.copyOf(entry.getAllocationTagsList()),
                        read(entry.getPlacementConstraint()),
                        Placement::and);
            }
        }
        return byTags;
    }

    static Placement read(PlacementConstraintProto wire) {
        Limits.atMost(MAX_BYTES, wire.getSerializedSize(), "bytes in a placement constraint");
        return read(wire, 1);
    }

    Placement and(Placement other) {
        if (partition != null && other.partition != null && !partition.equals(other.partition)) {
            throw invalid("An ask can name only one partition, but this one names %s and %s."
                    .formatted(Problem.quote(partition), Problem.quote(other.partition)));
        }
        List<Constraint> parts = Stream.concat(parts(), other.parts()).toList();
        return new Placement(
                partition != null ? partition : other.partition,
                parts.size() > 1
                        ? new Constraint.All(parts)
                        : parts.stream().findAny().orElse(null));
    }

    private Stream<Constraint> parts() {
        return constraint instanceof Constraint.All all ? all.parts().stream() : Stream.ofNullable(constraint);
    }

    private static Placement read(PlacementConstraintProto wire, int depth) {
        Limits.atMost(MAX_DEPTH, depth, "levels in a placement constraint");
        if (!wire.hasCompositeConstraint()) {
            SimplePlacementConstraintProto simple = wire.getSimpleConstraint();
            return simple.getTargetExpressionsList().stream()
                    .map(target -> read(simple, target))
                    .reduce(ANYWHERE, Placement::and);
        }
        CompositePlacementConstraintProto composite = wire.getCompositeConstraint();
        List<Placement> children = composite.getChildConstraintsList().stream()
                .map(child -> read(child, depth + 1))
                .toList();
        return switch (composite.getCompositeType()) {
            case AND -> children.stream().reduce(ANYWHERE, Placement::and);
            case OR -> any(children);
            case DELAYED_OR -> throw invalid("Heddle does not support the placement constraint DELAYED_OR. Use OR.");
        };
    }

    private static Placement any(List<Placement> choices) {
        if (choices.stream().anyMatch(choice -> choice.partition != null)) {
            throw invalid("A partition cannot be one of the choices of an OR. Name it outside the OR.");
        }
        return choices.isEmpty() || choices.contains(ANYWHERE)
                ? ANYWHERE
                : new Placement(
                        null,
                        new Constraint.Any(choices.stream()
                                .map(choice -> requireNonNull(choice.constraint))
                                .toList()));
    }

    private static Placement read(SimplePlacementConstraintProto simple, PlacementConstraintTargetProto target) {
        if (target.getTargetValuesCount() == 0) {
            throw invalid("A placement constraint must name at least one tag, partition or value.");
        }
        return switch (target.getTargetType()) {
            case ALLOCATION_TAG -> new Placement(null, cardinality(simple, target));
            case NODE_ATTRIBUTE ->
                target.getTargetKey().equals(PARTITION_KEY)
                        ? target.getTargetValuesList().stream()
                                .map(name -> new Placement(name, null))
                                .reduce(ANYWHERE, Placement::and)
                        : new Placement(null, attribute(simple, target));
            case SELF -> throw invalid("Heddle does not support the placement target SELF. Name the allocation tags.");
        };
    }

    private static Constraint cardinality(
            SimplePlacementConstraintProto simple, PlacementConstraintTargetProto target) {
        boolean perRack = switch (simple.getScope()) {
            case "node" -> false;
            case "rack" -> true;
            default ->
                throw invalid("The scope of a placement constraint must be node or rack, not %s."
                        .formatted(Problem.quote(simple.getScope())));
        };
        int min = simple.getMinCardinality();
        int max = simple.hasMaxCardinality() ? simple.getMaxCardinality() : Integer.MAX_VALUE;
        if (min < 0 || max < min) {
            throw invalid("No node can hold at least %d and at most %d containers. Mend the placement constraint."
                    .formatted(min, max));
        }
        return new Constraint.Cardinality(
                perRack, List.copyOf(target.getTargetValuesList()), whose(target.getTargetKey()), min, max);
    }

    private static String whose(String namespace) {
        return switch (namespace) {
            case "", "self" -> Constraint.Cardinality.SELF;
            case "not-self" -> Constraint.Cardinality.OTHERS;
            case "all" -> Constraint.Cardinality.EVERYONE;
            default ->
                Optional.of(namespace)
                        .filter(text -> text.startsWith(APPLICATION_NAMESPACE))
                        .flatMap(text -> ApplicationKey.parse(text.substring(APPLICATION_NAMESPACE.length())))
                        .orElseThrow(() -> invalid(
                                "Heddle does not support the tag namespace %s. Use self, not-self, all or app-id/ID."
                                        .formatted(Problem.quote(namespace))))
                        .toString();
        };
    }

    private static Constraint attribute(SimplePlacementConstraintProto simple, PlacementConstraintTargetProto target) {
        boolean equal = switch (simple.getAttributeOpCode()) {
            case EQ -> true;
            case NE -> false;
            case NO_OP -> simple.getMinCardinality() > 0;
        };
        String key = target.getTargetKey();
        String name = key.contains("/") ? key : Attributes.OPERATORS + "/" + key;
        List<Constraint> values = target.getTargetValuesList().stream()
                .<Constraint>map(value -> new Constraint.Attribute(name, value, equal))
                .toList();
        if (values.size() == 1) {
            return values.get(0);
        }
        return equal ? new Constraint.Any(values) : new Constraint.All(values);
    }

    private static RefusedException invalid(String message) {
        return new RefusedException(RefusedException.Code.INVALID_ASK, message);
    }
}
