/** The kernel's control groups, in both versions. */
@NullMarked
package dev.heddle.agent.cgroups;

import org.jspecify.annotations.NullMarked;
