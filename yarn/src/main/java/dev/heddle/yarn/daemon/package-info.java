/** What the daemons share as servers: how they end, the order in which their parts close, their data folders and their RPC ports. */
package dev.heddle.yarn.daemon;
