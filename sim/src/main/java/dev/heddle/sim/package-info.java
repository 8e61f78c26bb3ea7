/** Ways to try a scheduler without machines: the core under virtual time, or a real manager under fake nodes. */
package dev.heddle.sim;
