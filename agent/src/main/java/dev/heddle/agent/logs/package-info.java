/** Containers' logs: reading, quoting, uploading and deleting them. */
@NullMarked
package dev.heddle.agent.logs;

import org.jspecify.annotations.NullMarked;
