/** Real managers, Heddle's and stock's, under the swarm. */
package dev.heddle.bench.wire;
