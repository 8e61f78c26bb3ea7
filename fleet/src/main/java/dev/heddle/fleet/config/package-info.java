/** Targets, the layers of values that configure them, and the reading of YAML with line numbers. */
package dev.heddle.fleet.config;
