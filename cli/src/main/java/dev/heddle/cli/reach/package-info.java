/** How a command finds the cluster that it means, signs in, and calls its manager over HTTP or RPC. */
package dev.heddle.cli.reach;
