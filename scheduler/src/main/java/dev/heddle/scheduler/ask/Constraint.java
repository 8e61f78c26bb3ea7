package dev.heddle.scheduler.ask;

import java.util.List;

/** A condition on the node that a container is given. */
public sealed interface Constraint {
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
