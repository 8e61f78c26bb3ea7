package dev.heddle.scheduler.ask;

import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/** A condition on the node that a container is given. */
public sealed interface Constraint {
    /** Whether a node with these attributes meets it. {@code tagged} judges the parts that count containers. */
    default boolean allows(Map<String, String> attributes, Predicate<Cardinality> tagged) {
        if (this instanceof All all) {
            return all.parts.stream().allMatch(part -> part.allows(attributes, tagged));
        }
        if (this instanceof Any any) {
            return any.parts.stream().anyMatch(part -> part.allows(attributes, tagged));
        }
        if (this instanceof Attribute attribute) {
            return attribute.value.equals(attributes.get(attribute.name)) == attribute.equal;
        }
        return tagged.test((Cardinality) this);
    }

    record All(List<Constraint> parts) implements Constraint {}

    record Any(List<Constraint> parts) implements Constraint {}

    /** The node has ({@code equal}) or lacks this value of an attribute. */
    record Attribute(String name, String value, boolean equal) implements Constraint {}

    /**
     * Before the container is placed, the node or its rack holds between {@code min} and {@code max} containers with
     * each of the tags. Affinity is a minimum of one; anti-affinity is a maximum of zero.
     *
     * @param application whose containers count: an application's id, {@link #SELF}, {@link #OTHERS} or {@link #EVERYONE}
     */
    record Cardinality(boolean perRack, List<String> tags, String application, int min, int max) implements Constraint {
        public static final String SELF = "self";
        public static final String OTHERS = "not-self";
        public static final String EVERYONE = "all";
    }
}
