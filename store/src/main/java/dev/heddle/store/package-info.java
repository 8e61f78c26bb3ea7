/** What the manager keeps across a restart, and the two databases that can hold it. */
package dev.heddle.store;
