/** Real managers, Heddle's and stock's, measured from outside: under the swarm, or over HTTP. */
package dev.heddle.bench.wire;
