/** Snapshots that the core publishes, which any thread may read. */
package dev.heddle.cluster.view;
