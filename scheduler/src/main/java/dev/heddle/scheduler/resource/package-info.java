/** Amounts of memory, cores and other resources, and arithmetic on them. */
package dev.heddle.scheduler.resource;
