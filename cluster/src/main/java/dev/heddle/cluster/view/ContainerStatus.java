package dev.heddle.cluster.view;

import dev.heddle.cluster.model.ContainerInfo;
import dev.heddle.cluster.model.ContainerState;

/** A live container. */
public record ContainerStatus(ContainerInfo info, ContainerState state) {}
