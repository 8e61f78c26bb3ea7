package dev.heddle.cluster.routing;

import dev.heddle.scheduler.resource.Resources;
import java.util.List;

/**
 * What a submission says that bears on where it goes.
 *
 * @param queue empty if it names none
 * @param label empty if it names none
 * @param master the size of its first container
 */
public record Wish(String user, String queue, String label, List<String> tags, Resources master) {}
