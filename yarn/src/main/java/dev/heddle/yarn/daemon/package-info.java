/** What the manager and the router share as servers: their RPC ports, and the order in which their parts close. */
package dev.heddle.yarn.daemon;
