/** A whole cluster on this machine's loopback, for {@code heddle up} and {@code heddle demo}. */
package dev.heddle.cli.local;
