/**
 * A client of Hadoop's RPC that serves thousands of connections from one thread. Hadoop's own takes two threads for each,
 * and costs as much for a call as the server does.
 */
package dev.heddle.sim.rpc;
