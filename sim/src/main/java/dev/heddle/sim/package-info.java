/** Ways to try a scheduler without a cluster. */
package dev.heddle.sim;
