/** The manager's side of agents: their sessions and heartbeats, their racks, and which hosts may join. */
package dev.heddle.manager.nodes;
