/** What readers see of the cluster, without a turn on the writer. */
package dev.heddle.manager.published;
