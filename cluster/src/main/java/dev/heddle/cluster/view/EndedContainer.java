package dev.heddle.cluster.view;

import dev.heddle.cluster.model.ContainerInfo;
import dev.heddle.cluster.model.Exit;

/** A container that ran and has ended. */
public record EndedContainer(ContainerInfo info, Exit exit, long endedMillis) {}
