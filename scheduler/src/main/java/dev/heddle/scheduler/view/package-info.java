/** Snapshots of queues and of waiting work, for pages and the autoscaler. */
package dev.heddle.scheduler.view;
