/** Deploys, configures and sizes groups of machines, for Heddle's daemons or any other service. */
package dev.heddle.fleet;
