/** The one thread that changes the cluster, and the journal that makes its changes durable. */
package dev.heddle.manager.writer;
