package dev.heddle.cluster.loan;

import dev.heddle.cluster.model.ContainerInfo;

/**
 * A container on a lender's node.
 *
 * @param running whether its node has reported it
 * @param papers the lender's tokens for it, which the edges write and read, and the core only carries
 */
public record Lent(ContainerInfo info, boolean running, String papers) {}
