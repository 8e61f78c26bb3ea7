/** Runs the site's own programs, which are hooks and providers' commands, and asks its services by probes. */
package dev.heddle.fleet.script;
