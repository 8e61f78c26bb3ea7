/** A trace on several clusters, under each of the ways of sharing its jobs out. */
package dev.heddle.sim.clusters;
