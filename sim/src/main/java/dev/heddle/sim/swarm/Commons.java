package dev.heddle.sim.swarm;

import dev.heddle.sim.rpc.Encoder;
import dev.heddle.sim.rpc.Loop;

/** What all of a swarm's nodes and masters share. */
record Commons(Loop loop, Encoder encoder, Meter meter, Audit audit, Tokens tokens) {}
