/** Targets, and the layers of values that configure them. */
package dev.heddle.fleet.config;
