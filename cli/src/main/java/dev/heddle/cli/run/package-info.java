/**
 * {@code heddle run}: the client, and the master that it submits. Both speak only YARN's protocols, so they work on
 * stock daemons too.
 */
package dev.heddle.cli.run;
