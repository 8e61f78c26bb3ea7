/** What keeps containers apart: their limits, NUMA nodes, GPUs and bandwidth. */
@NullMarked
package dev.heddle.agent.isolation;

import org.jspecify.annotations.NullMarked;
