package dev.heddle.agent.web;

import dev.heddle.agent.container.Supervisor;
import dev.heddle.agent.health.NodeHealth;
import dev.heddle.agent.launch.NodeAddress;
import dev.heddle.agent.logs.LocalLogs;
import dev.heddle.agent.logs.LogKeeper;
import java.time.Instant;
import java.util.function.LongSupplier;

/** What the routes read. */
public record NodeView(
        NodeAddress address,
        Instant startedAt,
        LongSupplier memoryMb,
        int cores,
        Supervisor supervisor,
        NodeHealth health,
        LogKeeper logOwners,
        LocalLogs logs) {}
