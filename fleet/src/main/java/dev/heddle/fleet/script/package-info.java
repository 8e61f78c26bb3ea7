/** Runs the site's own programs: hooks, probes and providers' commands. */
package dev.heddle.fleet.script;
