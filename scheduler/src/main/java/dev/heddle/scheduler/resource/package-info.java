/** Amounts of memory, cores and other resources, arithmetic on them, and the estimates by which containers are charged. */
package dev.heddle.scheduler.resource;
