/** What operators see and do: YARN's admin protocol, and the operations behind the console. Both outlast a failover. */
package dev.heddle.manager.operators;
