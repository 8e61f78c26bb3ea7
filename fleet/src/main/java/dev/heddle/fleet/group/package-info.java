/** The operator's side of a target: its rollouts, its size, and the hosts that leave it. */
package dev.heddle.fleet.group;
