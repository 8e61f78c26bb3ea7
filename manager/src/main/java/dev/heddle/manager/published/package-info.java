/** What readers see of the cluster without a turn on the writer, and the writer's own notes that come and go with each application. */
package dev.heddle.manager.published;
