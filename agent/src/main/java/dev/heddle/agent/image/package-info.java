/** Running containers in Docker or OCI images. */
@NullMarked
package dev.heddle.agent.image;

import org.jspecify.annotations.NullMarked;
