/** Keeps the queues in force in step with the store and with the site's queue file. */
package dev.heddle.manager.queues;
