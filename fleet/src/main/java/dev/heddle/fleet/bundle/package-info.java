/** Packages: what they hold, how they are made and opened, and their versions. */
package dev.heddle.fleet.bundle;
