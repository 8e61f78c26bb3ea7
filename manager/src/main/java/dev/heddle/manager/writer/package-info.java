/** The one thread that changes the cluster, the journal that makes its changes durable, and the thread pools and clock that the whole manager uses. */
package dev.heddle.manager.writer;
