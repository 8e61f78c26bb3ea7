/** Sends the lines of containers' logs to Kafka: each at least once, and the same each time. */
@NullMarked
package dev.heddle.agent.shipping;

import org.jspecify.annotations.NullMarked;
