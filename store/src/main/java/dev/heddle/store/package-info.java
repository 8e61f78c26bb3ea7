/**
 * What the manager keeps across a restart, its data folder, and the two databases that can hold it. The stored form of
 * history's entries is here too, because it shares the encoding of those records.
 */
package dev.heddle.store;
