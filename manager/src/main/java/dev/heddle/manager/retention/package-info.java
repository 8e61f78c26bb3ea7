/** Deletes the uploaded logs of applications that ended long ago. */
@NullMarked
package dev.heddle.manager.retention;

import org.jspecify.annotations.NullMarked;
