/** YARN's protocols for clients and masters, forwarded to one member or merged over all. */
package dev.heddle.router.rpc;
