/** Reads containers' logs, from their agents and from the aggregated files, by means that stock nodes offer too. */
package dev.heddle.yarn.logs;
