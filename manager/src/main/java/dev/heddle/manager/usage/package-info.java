/** What containers really use: the agents' readings, their sums, the history of recurring jobs, and the estimates from it. */
package dev.heddle.manager.usage;
