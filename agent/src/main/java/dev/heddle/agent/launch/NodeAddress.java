package dev.heddle.agent.launch;

import org.apache.hadoop.yarn.api.records.NodeId;

/** Where others reach this agent: its id is the host and port of the container protocol. */
public record NodeAddress(NodeId id, int httpPort) {}
