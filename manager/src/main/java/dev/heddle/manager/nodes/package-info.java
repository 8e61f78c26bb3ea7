/** The manager's side of agents: their sessions and heartbeats, their racks, which hosts may join, and what operators have set for them. */
package dev.heddle.manager.nodes;
