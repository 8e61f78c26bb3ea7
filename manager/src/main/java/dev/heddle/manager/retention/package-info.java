/** Deletes the uploaded logs of applications that ended long ago. */
package dev.heddle.manager.retention;
