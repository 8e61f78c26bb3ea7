/** The ids of applications, attempts, containers and nodes, which print and parse as YARN's do. */
package dev.heddle.cluster.id;
